// Each decision goes first to the browser's storage, under a key of its own, so that no tab can
// overwrite another's. A served page keeps it there until the server has it on disk. A marker's
// file keeps it for good, and "Save my marks" writes them all out.

const SHELF = `marking ${data.class} ${data.served ? "" : encodeURIComponent(data.marker)} `;
const mine = new Map();  // a served page's are those that the server does not have yet
let known = data.known, isSending = false, serverProblem = "", storageWorks = true, inFile = 0;

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    storageWorks = false;
    return null;
  }
}

const recall = (name) => stored((storage) => storage.getItem(`${SHELF}setting ${name}`));
const remember = (name, value) => stored((storage) => storage.setItem(`${SHELF}setting ${name}`, value));

function keep(decision) {
  learn(decision);
  mine.set(decision.id, decision);
  stored((storage) => storage.setItem(`${SHELF}decision ${decision.id}`, JSON.stringify(decision)));
}

/** Take what an earlier visit, or another tab, left in the browser's storage. */
function restore() {
  stored((storage) => {
    for (const key of Object.keys(storage)) {
      if (!key.startsWith(`${SHELF}decision `) || mine.has(key.split(" ").pop())) continue;
      const decision = JSON.parse(storage.getItem(key));
      if (!decision) continue;  // another tab has just had it saved
      learn(decision);
      mine.set(decision.id, decision);
    }
  });
  inFile = Number(recall("in file") ?? inFile);
}

/** Send what is unsaved, and fetch what others have decided. */
async function exchange() {
  if (!data.served || isSending) return;
  isSending = true;
  const sent = [...mine.values()].slice(0, 2000);
  try {
    const body = JSON.stringify({known, decisions: sent});
    const response = await fetch("exchange", {method: "POST", body, signal: AbortSignal.timeout(20000)});
    if (!response.ok) throw new RangeError(await response.text());
    const reply = await response.json();
    for (const {id} of sent) {
      mine.delete(id);
      stored((storage) => storage.removeItem(`${SHELF}decision ${id}`));
    }
    serverProblem = "";
    // What is being typed must replace only what the marker has seen, so news waits meanwhile.
    if (!isTyping()) {
      if (reply.edition !== data.edition && !mine.size) location.reload();
      known = reply.known;
      if (reply.decisions.filter(learn).length) draw();
    }
  } catch (error) {
    serverProblem = error instanceof RangeError ? error.message : "The server does not answer: run “make mark” again.";
  }
  isSending = false;
  drawSaved();
  if (mine.size && !serverProblem) exchange();
}

function saveToFile() {
  const text = JSON.stringify({format: 1, class: data.class, decisions: [...mine.values()]});
  const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
  const href = URL.createObjectURL(new Blob([text], {type: "application/json"}));
  element("a", {href, download: `marks-${$("marker").value}-${time}.json`}).click();
  remember("in file", inFile = mine.size);
  drawSaved();
}

/** For a marker who goes on in another browser. */
async function loadFromFile(file) {
  try {
    const saved = JSON.parse(await file.text());
    if (saved.class !== data.class) return say("That file holds marks for another class.");
    saved.decisions.forEach(keep);
    draw();
    say(`Loaded ${saved.decisions.length} changes.`);
  } catch {
    say("That file was not written by “Save my marks”.");
  }
}

function drawSaved() {
  const unsaved = (data.served ? mine.size : mine.size - inFile) > 0 || draft !== null;
  const waiting = data.served ? (serverProblem ? `${mine.size} not saved` : "Saving…") : "Kept in this browser, not yet in a file";
  const done = data.served ? "Saved" : mine.size ? "All is in your last file: send it back" : "No change yet";
  $("saved").textContent = !unsaved ? done : storageWorks || data.served ? waiting : "Not saved";
  $("saved").className = unsaved ? "unsaved" : "";
  $("save").hidden = data.served && !(serverProblem && mine.size);
  const kept = storageWorks ? "Your changes wait in this browser." : "This browser keeps nothing: use “Save my marks” before you close the page.";
  $("alarm").textContent = serverProblem ? `${serverProblem} ${kept}` : storageWorks || data.served ? "" : kept;
}
