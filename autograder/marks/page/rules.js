// What the decisions mean. This mirrors decisions.py, rubric.py and outcome.py, which explain why.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const items = new Map(data.items.map((item) => [item.name, item]));
const students = new Map(data.students.map((student, n) => [student.id, {...student, number: n + 1}]));
const keyOf = (...parts) => JSON.stringify(parts);
const cards = new Map(data.cards.map((card) => [keyOf(card.student, card.item), card]));
const FIELDS = ["mark", "extra", "comment"];
const DISAGREE = "two decisions differ";

const decisions = new Map();
const replaced = new Set();
const byField = new Map();
const marksByText = new Map();
const twins = new Map();
const outcomes = new Map();  // kept until a decision on the same item arrives
for (const card of data.cards) if (card.twin) append(twins, keyOf(card.item, card.twin), card);

function append(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

/** Returns whether the decision was new. */
function learn(decision) {
  if (decisions.has(decision.id)) return false;
  decisions.set(decision.id, decision);
  decision.replaces.forEach((id) => replaced.add(id));
  append(byField, keyOf(decision.student, decision.item, decision.field), decision);
  if (decision.field === "mark") append(marksByText, keyOf(decision.item, decision.version), decision);
  outcomes.delete(decision.item);
  return true;
}

const stands = (decision) => !replaced.has(decision.id) && decision.value !== null;
const standing = (student, item, field) => (byField.get(keyOf(student, item, field)) ?? []).filter(stands);
const canonical = (value) => JSON.stringify(value, ["ticks", "share", "fr", "en", "note"]);
const distinct = (list) => [...new Map(list.map((d) => [canonical(d.value), d])).values()];
const rounded = (number) => Math.round(number * 1e6) / 1e6;
const versionFor = (card, field) => (field === "seen" ? card.notice : card.version);

/** The decisions that count for this field of this card, and that a change to it replaces. */
function live(card, field) {
  const follows = field === "flag" || (!card.is_written && ["mark", "extra"].includes(field));
  return standing(card.student, card.item, field).filter((d) => follows || d.version === versionFor(card, field));
}

function rubricOf(name) {
  const rubric = new Map((items.get(name)?.rubric ?? []).map((item) => [item.id, {...item, changes: []}]));
  const changes = standing("", name, "rubric");
  for (const id of [...new Set(changes.map((change) => change.version))].sort()) {
    const own = changes.filter((change) => change.version === id);
    rubric.set(id, {id, value: own[0].value, changes: own, disputed: distinct(own).length > 1});
  }
  return rubric;
}

/** A mark's share of the points, or null if it ticks an item that is disputed or gone. */
function shareOf(mark, name) {
  if (mark.share !== null) return mark.share;
  const rubric = rubricOf(name);
  if (mark.ticks.some((id) => !rubric.has(id) || rubric.get(id).disputed)) return null;
  return Math.min(Math.max(mark.ticks.reduce((sum, id) => sum + rubric.get(id).value.share, 0), 0), 1);
}

/** Ticks the first items that make full marks. If all of them fall short, it is a free mark too. */
function fullMark(name) {
  const ticks = [];
  let total = 0;
  for (const {id, value} of rubricOf(name).values()) {
    if (value.share > 0 && rounded(total) < 1) {
      ticks.push(id);
      total += value.share;
    }
  }
  return {ticks: ticks.sort(), share: rounded(total) < 1 ? 1 : null};
}

function outcomeOf(card) {
  if (!outcomes.has(card.item)) outcomes.set(card.item, new Map());
  const known = outcomes.get(card.item);
  if (!known.has(card)) known.set(card, workOut(card));
  return known.get(card);
}

function workOut(card) {
  const outcome = {points: null, waits: "", flagged: live(card, "flag").length > 0, accepted: live(card, "seen").length > 0};
  if (!card.item) return {...outcome, todo: card.warnings.length > 0 && !outcome.accepted};
  const given = Object.fromEntries(FIELDS.map((field) => [field, live(card, field)]));
  outcome.setAside = FIELDS.flatMap((field) => standing(card.student, card.item, field).filter((d) => !given[field].includes(d)));
  if (card.is_free) given.mark = [];
  else if (card.is_written && card.twin && !given.mark.length) {
    const alike = (marksByText.get(keyOf(card.item, card.version)) ?? []).filter(stands);
    given.mark = distinct(alike).length === 1 ? alike : [];
  }
  outcome.disputed = FIELDS.filter((field) => distinct(given[field]).length > 1);
  for (const field of FIELDS) outcome[field] = outcome.disputed.includes(field) ? undefined : given[field][0];
  outcome.toReview = !card.is_written && !card.is_free && [...given.mark, ...given.extra].some(
    (d) => d.version !== card.version || (card.auto !== null && (d.auto === null || Math.abs(d.auto - card.auto) > 0.01)));

  const [share, waits] = outcome.disputed.length ? [null, DISAGREE] : shareOrReason(card, outcome);
  if (share === null) outcome.waits = waits;
  else outcome.points = rounded(share * card.out_of + (outcome.extra?.value ?? 0));
  outcome.isOffered = Boolean(card.offered) && !outcome.accepted && !outcome.mark && !outcome.waits;
  outcome.todo = share === null || outcome.toReview || outcome.isOffered;
  return outcome;
}

function shareOrReason(card, outcome) {
  if (outcome.mark) return [shareOf(outcome.mark.value, card.item), "ticks a rubric item that is disputed or gone"];
  if (outcome.setAside.some((d) => d.field !== "comment")) return [null, "changed since it was marked"];
  if (card.held && !outcome.accepted) return [null, "held"];
  return [card.auto, card.is_written ? "unread" : "no automatic mark"];
}

/** Identical answers are one for as long as their marks are the same. */
function likeness(card) {
  const outcome = outcomeOf(card);
  const marks = outcome.disputed?.length ? distinct(live(card, "mark")) : [outcome.mark];
  return card.twin ? keyOf(card.item, card.twin, marks.map((d) => canonical(d?.value ?? null)).sort()) : card;
}

const twinsOf = (card) => (twins.get(keyOf(card.item, card.twin)) ?? [card]).filter((other) => likeness(other) === likeness(card));
