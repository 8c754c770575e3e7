// What is on screen. Students' text enters only as text nodes, or as HTML that markup.py has made.

let queue = "", list = [], card = null;  // `list` stays as it was on entering the queue
let alone = false;  // whether changes spare the identical answers

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const button = (onclick, ...children) => element("button", {onclick}, ...children);
const key = (name) => element("kbd", {}, name);
const prose = (innerHTML) => element("div", {className: "prose", innerHTML});
const folded = (title, content) => element("details", {}, element("summary", {}, title), content);
const notice = (...children) => element("div", {className: "notice"}, ...children);
const line = (...children) => element("p", {}, ...children);
const shown = (points) => String(Math.round(points * 1000) / 1000);
const say = (text) => { $("message").textContent = text; };
const language = () => $("language").value;
const nameOf = (id) => ($("names").checked ? students.get(id).name : `Student ${students.get(id).number}`);
const signed = (d) => `${d.who}${d.when ? `, ${new Date(d.when).toLocaleString([], {dateStyle: "short", timeStyle: "short"})}` : ""}`;

function pressed(made, state) {
  made.setAttribute("aria-pressed", state);
  return made;
}

// Queues: each question, the code that asks for a look, what needs a person, and one student's work.

const questions = data.items.filter((item) => item.rubric).map((item) => item.name);
const QUEUES = [...questions, "code", "person"];
const order = data.items.map((item) => item.name);
const code = data.cards.filter((c) => c.item && !c.is_written).sort(
  (a, b) => order.indexOf(a.item) - order.indexOf(b.item) || (a.held + a.offered).localeCompare(b.held + b.offered));

function needsAPerson(c) {
  const outcome = outcomeOf(c);
  if (outcome.flagged || outcome.toReview) return true;
  if (!c.item) return outcome.todo;
  return !["", "unread", "no automatic mark"].includes(outcome.waits);
}

function members(name) {
  if (name === "person") return data.cards.filter(needsAPerson);
  if (name === "student") return data.cards.filter((c) => c.student === card.student);
  if (name !== "code") return data.cards.filter((c) => c.item === name);
  return code.filter((c) => c.held || c.offered || (c.html && !c.found) || FIELDS.some((field) => outcomeOf(c)[field]));
}

const isTodo = (c, name) => (name === "person" ? needsAPerson(c) : outcomeOf(c).todo);

function drawQueues() {
  $("queues").replaceChildren(...QUEUES.flatMap((name) => {
    const all = members(name), left = all.filter((c) => isTodo(c, name)).length;
    if (!all.length && name !== queue) return [];
    const title = {code: "Code", person: "Needs a person"}[name] ?? items.get(name).title.replace("uestion ", "");
    const tab = button(() => enter(name), `${title} `, element("span", {className: "dim"}, name === "person" ? `${left}` : `${all.length - left}/${all.length}`));
    tab.dataset.queue = name;
    tab.setAttribute("aria-current", name === queue);
    tab.style.setProperty("--done", `${100 - (100 * left) / (all.length || 1)}%`);
    return [tab];
  }));
}

/** All that depends on the card alone. It is left as it is while marks change, and so keeps its scroll. */
function drawAnswer() {
  const item = items.get(card.item);
  $("prompt").innerHTML = item?.prompt?.[language()] ?? "";
  $("answer").innerHTML = card.html || (card.found ? "<p class=dim>No answer.</p>" : "");
  $("context").replaceChildren(...[
    card.verdict && prose(card.verdict),
    card.typed && folded("As typed", element("pre", {}, card.typed)),
    item?.model?.[language()] && folded("Model answer", prose(item.model[language()] + data.advice)),
    card.repairs?.length && folded("Repairs", element("div", {}, ...card.repairs.map((text) => line(text)))),
  ].filter(Boolean));
  $("scroll").scrollTop = 0;
}

function draw() {
  const outcome = outcomeOf(card);
  drawQueues();
  drawAbout();
  $("notices").replaceChildren(...(card.item ? answerNotices(outcome) : studentNotices(outcome)).filter(Boolean));
  $("score").textContent = card.item ? `${outcome.points === null ? "–" : shown(outcome.points)} / ${shown(card.out_of)}` : "Whole submission";
  const auto = card.auto !== null && !card.is_written && `automatic: ${shown(card.auto * card.out_of)}`;
  $("by").textContent = [outcome.waits, auto, outcome.mark && signed(outcome.mark)].filter(Boolean).join(" · ");
  pressed($("flag"), outcome.flagged);
  $("rubric").replaceChildren(...(!card.item ? studentRows() : card.is_written ? rubricRows(outcome) : shareRows(outcome)));
  $("fields").hidden = !card.item;
  $("add").hidden = !card.is_written;
  if (card.item) drawFields(outcome);
  drawSaved();
}

function drawAbout() {
  const {files} = students.get(card.student), alike = twinsOf(card).length;
  const links = files.map(([name, href], n) => {
    const label = $("names").checked ? name : `file ${n + 1}${name.match(/\.\w{1,5}$/)?.[0] ?? ""}`;  // a file's name may hold the student's
    return element("a", data.served ? {href, target: "_blank"} : {href, download: name.split("/").pop()}, label);
  });
  const only = element("input", {id: "alone", type: "checkbox", checked: alone, onchange: () => { alone = !alone; draw(); }});
  const whole = cards.get(keyOf(card.student, ""));
  $("about").replaceChildren(...[
    card.item && element("b", {}, items.get(card.item).title),
    element("span", {id: "who"}, nameOf(card.student)),
    whole && card.item && button(() => visit("student", whole), "All their work"),
    ...links,
    alike > 1 && element("label", {id: "twins"}, `${alike} identical answers, marked together · `, only, " only this one"),
  ].filter(Boolean));
}

function describe(decision) {
  const {field, value} = decision;
  if (field === "comment") return `“${value}”`;
  if (field === "extra") return `${shown(value)} extra`;
  if (field === "rubric") return `${shown(value.share * card.out_of)} for “${value[language()]}”`;
  const share = shareOf(value, card.item), ids = [...rubricOf(card.item).keys()];
  const ticks = value.ticks.map((id) => ids.indexOf(id) + 1 || "?").sort().join(", ");
  return `${share === null ? "?" : shown(share * card.out_of)} / ${shown(card.out_of)}${ticks && `, items ${ticks}`}`;
}

const choices = (among, choose) => among.map((d) => button(() => choose(d), `${describe(d)} (${signed(d)})`));
const acceptButton = (text) => button(accept, key("A"), ` ${text}`);

function answerNotices(outcome) {
  const choose = (d) => change({[d.field]: d.value});
  const overridden = [outcome.mark, outcome.extra].filter((d) => d && d.version !== card.version);
  const earlier = [...new Set([...outcome.setAside, ...(card.is_written ? [] : overridden)].map((d) => d.version))];
  const alike = card.offered && code.filter((c) => c.item === card.item && c.offered === card.offered).length;
  const open = !outcome.accepted && !outcome.mark && card.auto !== null;
  return [
    ...outcome.disputed.map((field) => notice(line(`Two decisions on the ${field} differ. Keep one, or give another.`), ...choices(distinct(live(card, field)), choose))),
    card.is_free && notice("The course gives these points to everyone."),
    card.unsure && notice("Look for this answer in the submitted files.", !students.get(card.student).files.length && " This page does not have them."),
    !card.found && card.versions[card.version] && notice("This submission could not be graded.", folded("The last answer that could", prose(card.versions[card.version]))),
    card.held && notice(line(`Held for a person: ${card.held}`), open && acceptButton(`Accept ${shown(card.auto * card.out_of)}`), outcome.accepted && "Accepted."),
    card.offered && notice(line(`You may raise this mark: ${card.offered}`, alike > 1 && ` (${alike} attempts fail alike)`), open && acceptButton("Let it stand"), outcome.accepted && "Seen."),
    outcome.toReview && notice(line("The code or its automatic mark has changed since this mark was given. It still counts."), acceptButton("Keep it")),
    ...earlier.map((version) => {
      const aside = outcome.setAside.filter((d) => d.version === version);
      return notice(
        aside.length && line("The answer has changed since these were given. Click one to use it again."), ...choices(aside, choose),
        folded("The earlier answer", prose(card.versions[version] || "None could be read.")));
    }),
  ];
}

function studentNotices(outcome) {
  if (!card.warnings.length) return [line("Grading found nothing that needs a person.")];
  return [notice(...card.warnings.map((text) => line(text)), outcome.accepted ? "Seen." : acceptButton("Dismiss"))];
}

function row(digit, words, points, state, onclick, ...more) {
  const main = pressed(button(onclick, digit && key(digit), element("span", {}, ...words), element("b", {}, points)), state);
  return element("div", {className: "item"}, main, ...more);
}

function studentRows() {
  return members("student").filter((c) => c.item).map((c) => {
    const {points, waits} = outcomeOf(c);
    return row("", [items.get(c.item).title], waits || `${shown(points)} / ${shown(c.out_of)}`, false, () => visit("student", c));
  });
}

function rubricRows(outcome) {
  const rubric = [...rubricOf(card.item).values()];
  const rows = rubric.flatMap((item, n) => {
    const words = element("div", item.html ? {innerHTML: item.html[language()]} : {textContent: item.value[language()]});
    const edit = element("button", {className: "edit", title: "Reword or reprice", onclick: () => openEditor(item)}, "✎");
    const ticked = outcome.mark?.value.ticks.includes(item.id) ?? false;
    const main = row(n < 9 && `${n + 1}`, [words, element("small", {}, item.value.note)], shown(item.value.share * card.out_of), ticked, () => pick(n + 1), edit);
    if (!item.disputed) return [main];
    return [main, notice(line("This item was changed in two ways. Keep one."), ...choices(distinct(item.changes), (d) => changeRubric(item.id, d.value)))];
  });
  const isShort = rubric.length && fullMark(card.item).share !== null;
  return isShort ? [...rows, notice("These items add up to less than full marks.")] : rows;
}

/** Code has no rubric: a digit gives that many tenths of the points, to the nearest quarter point. */
const tenths = (digit) => Math.min(Math.round(digit * 0.4 * card.out_of) / 4 / (card.out_of || 1), 1);

function shareRows(outcome) {
  const digits = [1, 2, 3, 4, 5, 6, 7, 8, 9];
  const one = (digit) => pressed(button(() => pick(digit), key(`${digit}`), ` ${shown(tenths(digit) * card.out_of)}`), outcome.mark?.value.share === tenths(digit));
  return [element("div", {className: "row"}, ...digits.map(one))];
}

function drawFields(outcome) {
  const share = outcome.mark?.value.share ?? null;
  const values = {mark: share === null ? "" : shown(share * card.out_of), extra: outcome.extra?.value ?? "", comment: outcome.comment?.value ?? ""};
  for (const field of FIELDS) if (document.activeElement !== $(field) && !$(field).ariaInvalid) $(field).value = values[field];
  drawComments();
}

/** Comments already made on this item, commonest first. Typing narrows them down. */
function drawComments() {
  const counts = new Map(), typed = $("comment").value.split("\n");
  for (const d of decisions.values()) {
    if (d.field !== "comment" || d.item !== card.item || !stands(d)) continue;
    for (const text of d.value.split("\n")) if (text.trim()) counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  const others = [...counts.keys()].filter((text) => !typed.includes(text)).sort((a, b) => counts.get(b) - counts.get(a));
  const begun = document.activeElement === $("comment") && typed.at(-1);
  const matching = begun ? others.filter((text) => plain(text).includes(plain(begun))) : [];
  const kept = (matching.length ? typed.slice(0, -1) : typed).filter(Boolean);
  const texts = (matching.length ? matching : others).slice(0, 8);
  const listed = keyOf(card.student, card.item, kept, texts);
  if ($("comments").dataset.listed === listed || $("comments").contains(focusGoingTo)) return;
  $("comments").dataset.listed = listed;
  $("comments").replaceChildren(...texts.map((text) => element("button", {title: text, onclick: () => reuse([...kept, text].join("\n"))}, text)));
}

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function drawFound() {
  const words = plain($("search").value).split(/\s+/).filter(Boolean);
  const found = words.length ? data.students.filter((s) => words.every((word) => plain(`${s.name} ${s.id}`).includes(word))) : [];
  $("found").replaceChildren(...found.slice(0, 10).map((s) => button(() => openStudent(s.id), s.name, s.name !== s.id && ` (${s.id})`)));
  if (words.length && !found.length) $("found").append(element("button", {disabled: true}, "Nobody"));
}
