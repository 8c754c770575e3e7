// What the keys and buttons do. A decision is made only for a field that the marker has changed.

const undos = [];  // each is {queue, card, steps}, and a step is {before, after}: lists of decisions
let draft = null;  // the timer of a comment that is typed and not yet a decision
let typing = null;  // the undo that the comment being typed belongs to
let editing = null;  // the id of the rubric item in the editor
let focusGoingTo = null;

const randomId = () => [...crypto.getRandomValues(new Uint8Array(9))].map((n) => n.toString(16).padStart(2, "0")).join("");
const isTyping = () => draft !== null || FIELDS.some((field) => document.activeElement === $(field)) || editing !== null;

function decide(fields, before) {
  const decision = {...fields, id: randomId(), replaces: before.map((d) => d.id), when: new Date().toISOString()};
  keep(decision);
  return decision;
}

function step(fields, before) {
  return {before, after: [decide({who: $("marker").value.toWellFormed().trim() || data.marker, ...fields}, before)]};
}

function done(steps) {
  if (steps.length) undos.push({queue, card, steps});
  say("");
  draw();
  exchange();
}

/** Set these fields. A mark, an acceptance and a shared comment go to the identical answers too. */
function change(values) {
  const group = alone ? [card] : twinsOf(card), comment = outcomeOf(card).comment?.value;
  const steps = [];
  for (const [field, value] of Object.entries(values)) {
    if (field === "mark" && card.is_free) continue;
    const shares = (c) => c === card || ["mark", "seen"].includes(field) || (field === "comment" && outcomeOf(c).comment?.value === comment);
    for (const c of group.filter(shares)) {
      const before = live(c, field), version = versionFor(c, field);
      const isSame = (d) => canonical(d.value) === canonical(value) && d.version === version && d.auto === c.auto;
      if (before.length ? before.every(isSame) : value === null) continue;
      steps.push(step({student: c.student, item: c.item, field, version, auto: c.auto, value}, before));
    }
  }
  done(steps);
  return steps;
}

function changeRubric(id, value) {
  const before = rubricOf(card.item).get(id)?.changes ?? [];
  done([step({student: "", item: card.item, field: "rubric", version: id, auto: null, value}, before)]);
}

/** Put back what the last change replaced, unless someone else has changed it since. */
function undo() {
  if (!settle()) return;
  const last = undos.pop();
  if (!last) return say("Nothing to undo.");
  let skipped = false;
  for (const {before, after} of last.steps.toReversed()) {
    if (after.some((d) => replaced.has(d.id))) {
      skipped = true;
      continue;
    }
    const restored = before.length ? before.map((d) => decide(d, after)) : [decide({...after[0], value: null}, after)];
    // An earlier change is now undone by replacing these copies of what it made.
    for (const earlier of [...undos, last].flatMap((u) => u.steps)) {
      earlier.after = earlier.after.map((d) => restored[before.indexOf(d)] ?? d);
    }
  }
  visit(last.queue, last.card);
  say(skipped ? "It has been changed since, so it stays." : "Undone.");
  exchange();
}

function pick(digit) {
  if (!card.item) return;
  if (digit === 0) return change({mark: {ticks: [], share: 0}});
  if (!card.is_written) return change({mark: {ticks: [], share: tenths(digit)}});
  const rubric = rubricOf(card.item), id = [...rubric.keys()][digit - 1];
  if (!id) return say(`There is no item ${digit}.`);
  const old = (outcomeOf(card).mark?.value.ticks ?? []).filter((tick) => rubric.has(tick));
  const ticks = old.includes(id) ? old.filter((tick) => tick !== id) : [...old, id].sort();
  change({mark: ticks.length ? {ticks, share: null} : null});
}

function accept() {
  const outcome = outcomeOf(card);
  if (outcome.toReview && !outcome.disputed.length) change({mark: outcome.mark?.value ?? null, extra: outcome.extra?.value ?? null});
  else if (card.warnings?.length || ((card.held || card.offered) && card.auto !== null)) change({seen: true});
  else say("There is nothing to accept here.");
}

// Typed fields

/** Points as people type them, with a dot or a comma. Anything else is refused, and undefined. */
function parsePoints(input, least, most) {
  const text = input.value.trim().replace(",", ".").replace("−", "-");
  const isValid = /^[-+]?(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) >= least && Number(text) <= most;
  refuse(input, isValid ? "" : `“${input.value}” is not saved: type a number from ${shown(least)} to ${shown(most)}, such as 1.5 or 1,5. Esc cancels.`);
  return isValid ? Number(text) : undefined;
}

function refuse(input, why) {
  input.ariaInvalid = why ? "true" : null;
  $("refused").textContent = why;
}

const touched = new Set();

function commitNumber(field) {
  if (!touched.has(field)) return;
  const input = $(field), points = input.value.trim() ? parsePoints(input, 0, field === "mark" ? card.out_of : data.mostExtra) : null;
  if (points === undefined) return;
  touched.delete(field);
  refuse(input, "");
  if (field === "extra") return change({extra: points || null});
  const ticks = outcomeOf(card).mark?.value.ticks ?? [];
  const share = points === null ? null : points / (card.out_of || 1);
  change({mark: share === null && !ticks.length ? null : {ticks, share}});
}

function commitComment() {
  if (draft === null) return;
  clearTimeout(draft);
  draft = null;
  const steps = change({comment: $("comment").value.toWellFormed().trim() || null});
  if (!steps.length) return;
  if (typing && undos.at(-2) === typing) typing.steps.push(...undos.pop().steps);
  else typing = undos.at(-1);
}

function reuse(text) {
  focusGoingTo = null;
  document.activeElement.blur();
  change({comment: text});
}

/** Save what is typed. Returns false while something is refused, and then the page stays put. */
function settle() {
  commitComment();
  ["mark", "extra"].forEach(commitNumber);
  for (const field of touched) $(field).focus();
  return !touched.size;
}

function openEditor(item) {
  const {fr, en, points} = $("editor").elements;
  editing = item?.id ?? `added-${Date.now().toString(36)}-${randomId().slice(0, 4)}`;
  [fr.value, en.value, points.value] = item ? [item.value.fr, item.value.en, rounded(item.value.share * card.out_of)] : ["", "", ""];
  $("editor").hidden = false;
  (item ? points : fr).focus();
  points.setSelectionRange(0, points.value.length);
}

function closeEditor() {
  editing = null;
  $("editor").hidden = true;
  for (const input of $("editor").elements) refuse(input, "");
  document.activeElement.blur();
}

function saveEditor(event) {
  event.preventDefault();
  const inputs = $("editor").elements, [fr, en] = [inputs.fr, inputs.en].map((input) => input.value.toWellFormed().trim());
  if (!fr && !en) return refuse(inputs.fr, "Word the item, in at least one language.");
  const points = parsePoints(inputs.points, -card.out_of, card.out_of), id = editing;
  if (points === undefined) return;
  const note = rubricOf(card.item).get(id)?.value.note ?? "";
  closeEditor();
  changeRubric(id, {share: points / (card.out_of || 1), fr: fr || en, en: en || fr, note});
}

// Moving about. The address names the card, so that a reload and Back keep the place.

const addressOf = () => `#${new URLSearchParams({queue, student: card.student, item: card.item})}`;

function visit(name, target, record = true) {
  if (card && !settle()) return;
  closeEditor();
  const isNew = name !== queue || !list.includes(target);
  [queue, card, alone, typing, focusGoingTo] = [name, target, name === "student", null, null];
  if (isNew) list = members(name);
  if (!list.includes(card)) list.push(card);
  if (record) location.hash = addressOf();
  remember("place", addressOf());
  say("");
  drawAnswer();
  draw();
}

function enter(name) {
  const all = members(name);
  if (!all.length) return;
  if (name === queue) list = all;
  visit(name, all.find((c) => isTodo(c, name)) ?? all[0]);
}

function move(by) {
  if (!settle()) return;
  // Of several identical answers, the arrows stop at the first alone.
  const firsts = [...new Map(list.toReversed().map((c) => [likeness(c), c])).values()].reverse();
  const stops = queue === "person" ? list : list.filter((c) => firsts.includes(c));
  const target = stops[stops.findIndex((c) => c === card || (queue !== "person" && likeness(c) === likeness(card))) + by];
  if (target) visit(queue, target);
  else say(by > 0 ? "This is the last one." : "This is the first one.");
}

function nextUnread() {
  if (!settle()) return;
  const at = list.indexOf(card), skipped = twinsOf(card);
  const target = [...list.slice(at + 1), ...list.slice(0, at)].find((c) => isTodo(c, queue) && !skipped.includes(c));
  if (target) return visit(queue, target);
  const from = QUEUES.indexOf(queue) + 1;
  const other = [...QUEUES.slice(from), ...QUEUES.slice(0, from)].find((name) => members(name).some((c) => c !== card && isTodo(c, name)));
  if (other) return enter(other);
  if (outcomeOf(card).todo) return say("This is the last one left.");
  const blank = data.cards.find((c) => outcomeOf(c).waits);
  if (blank) return say(`These tabs are done, but ${nameOf(blank.student)} has exercises with no mark: see the report.`);
  say(data.served ? "Everything is marked." : "Everything is marked: click “Save my marks”, and send that file back.");
}

function openStudent(id) {
  $("search").value = "";
  $("names").checked = true;
  drawFound();
  const inQueue = list.find((c) => c.student === id && c.item === queue);
  visit(inQueue ? queue : "student", inQueue ?? data.cards.find((c) => c.student === id));
}

function follow(address) {
  const place = new URLSearchParams(address.slice(1)), target = cards.get(keyOf(place.get("student"), place.get("item") ?? ""));
  if (target) visit(QUEUES.includes(place.get("queue")) ? place.get("queue") : "student", target, false);
  return target;
}

// Keys and buttons

const focusOn = (id) => () => { $(id).focus(); if (id !== "comment") $(id).select(); };
const giveFull = () => card.item && change({mark: fullMark(card.item)});
const toggleFlag = () => change({flag: outcomeOf(card).flagged ? null : true});
const KEYS = {
  f: giveFull, enter: nextUnread, n: nextUnread, u: undo, a: accept, g: toggleFlag,
  arrowleft: () => move(-1), arrowright: () => move(1),
  c: focusOn("comment"), m: focusOn("mark"), x: focusOn("extra"), s: focusOn("search"),
};

function keyInField(event) {
  const input = event.target;
  if (event.key === "Escape") {
    if (touched.delete(input.id)) refuse(input, "");
    if (input.id === "search") input.value = "";
    closeEditor();
    drawFound();
    draw();
  } else if (event.key === "Enter" && input.id === "search") {
    $("found").firstChild?.click();
  } else if (event.key === "Enter" && input.id === "comment") {
    if (event.ctrlKey || event.metaKey) nextUnread();
  } else if (event.key === "Enter" && !input.form && settle()) {
    input.blur();
  }
}

addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.target.matches("textarea, input:not([type=checkbox])")) return keyInField(event);
  const name = event.key.toLowerCase(), isChord = event.ctrlKey || event.metaKey;
  if (name === "enter" && event.target.matches("button, a, summary")) return;
  // The top row is read by position, since it types & é " ' ( on AZERTY.
  const digit = event.code.match(/^Digit(\d)$/)?.[1] ?? name.match(/^\d$/)?.[0];
  const action = isChord ? name === "z" && !event.shiftKey && undo : digit ? () => pick(Number(digit)) : KEYS[name];
  if (!action || event.altKey) return;
  event.preventDefault();
  if (!event.repeat || name.startsWith("arrow")) action();
});

// A click leaves the focus where it is until it has landed, since leaving a field redraws the page.
// Then no button keeps the focus, so that Enter still means "next".
addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
addEventListener("click", (event) => {
  if (event.detail && event.target.closest("button, a, summary, [type=checkbox]") && !event.target.closest("#editor")) {
    document.activeElement.blur();
  }
}, true);

const CLICKS = {
  next: nextUnread, before: KEYS.arrowleft, after: KEYS.arrowright, undo, full: giveFull, zero: () => pick(0), flag: toggleFlag,
  add: () => openEditor(null), cancel: closeEditor, save: () => settle() && saveToFile(), load: () => $("file").click(),
};
for (const [id, action] of Object.entries(CLICKS)) $(id).onclick = () => action();
for (const field of ["mark", "extra"]) {
  $(field).oninput = () => touched.add(field);
  $(field).onblur = () => commitNumber(field);
}
$("comment").oninput = () => {
  draft ??= setTimeout(commitComment, 1000);
  drawComments();
  drawSaved();
};
$("comment").onblur = (event) => {
  focusGoingTo = event.relatedTarget;  // Tab to a suggestion must find it still there
  commitComment();
  focusGoingTo = null;
};
$("editor").onsubmit = saveEditor;
$("search").oninput = drawFound;
$("names").onchange = draw;
$("file").onchange = () => $("file").files[0] && loadFromFile($("file").files[0]);
$("marker").onchange = () => remember("marker", $("marker").value);
$("language").onchange = () => {
  remember("language", language());
  $("language").blur();
  drawAnswer();
  draw();
};

function catchUp() {
  if (!isTyping()) {
    const before = decisions.size;
    restore();
    if (decisions.size > before) draw();
  }
  drawSaved();
  exchange();
}

addEventListener("hashchange", () => location.hash !== addressOf() && follow(location.hash));
addEventListener("pagehide", settle);
addEventListener("beforeunload", (event) => {
  const isSettled = settle();
  if (!isSettled || (!storageWorks && mine.size > (data.served ? 0 : inFile))) event.preventDefault();
});
document.addEventListener("visibilitychange", () => (document.hidden ? commitComment() : catchUp()));

data.decisions.forEach(learn);
restore();
$("marker").value = recall("marker") ?? data.marker;
$("language").value = recall("language") ?? (navigator.language.startsWith("fr") ? "fr" : "en");
$("load").hidden = data.served;
if (!follow(location.hash) && !follow(recall("place") ?? "")) {
  const name = QUEUES.find((n) => members(n).some((c) => isTodo(c, n))) ?? QUEUES.find((n) => members(n).length);
  if (name) visit(name, members(name).find((c) => isTodo(c, name)) ?? members(name)[0], false);
  else visit("student", data.cards[0], false);
}
history.replaceState(null, "", addressOf());
exchange();
setInterval(catchUp, 2000);
