import { breakable, cardParts, change, element, matching, picture, similarRows } from "./draw.js";

const POLL_MS = 1500;
const HURRIED_POLL_MS = 100;
const POLL_LIMIT_MS = 15000;
const SLOW_MS = 500;
const CARDS_AHEAD = 3;
const CLASSES_LISTED = 12;
const HISTORY_PAGE = 50;
const GONE =
  "The server is gone. Every verdict before this row is saved. To go on, run the command again and open its new address.";

const $ = (id) => document.getElementById(id);
const cards = new Map();
const undoable = [];
let setup, state;
let lines = new Map();
let shown = null; // the line on the screen, with the verdict that it had when it came up
let isBusy = false; // no key counts until the next row can be seen
let turn = 0; // a poll that set out before a verdict brings old news
let complaint = "";
let polled = 0;
let isPolling = false;
let matches = [];
let selected = 0;

class Refused extends Error {}

async function ask(address, body, signal) {
  const sending = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(address, { ...sending, signal });
  if (response.ok) return response.json();
  // A 403 comes from a new server on the old port.
  throw response.status === 403 ? new Error() : Object.assign(new Refused(await response.text()), { status: response.status });
}

function warn(text) {
  if ($("alert").textContent !== text) $("alert").textContent = text;
  $("alert").hidden = !text;
  document.body.classList.toggle("gone", text === GONE);
}

const explained = (error) => (error instanceof Refused ? error.message : GONE);
const waiting = () => [...lines.values()].filter((line) => line.verdict === null);

function take(news) {
  state = news;
  lines = new Map(news.lines.map(([number, verdict, label, suggested]) => [number, { number, verdict, label, suggested }]));
  if ($("found").textContent !== news.found) $("found").textContent = news.found;
  $("outlook").textContent = news.outlook ?? "";
  $("stop").hidden = !news.stop;
  warn(complaint || news.fault || news.note);
  waiting().slice(0, CARDS_AHEAD).forEach((line) => cardOf(line.number).catch(() => {}));
}

function cardOf(number) {
  if (!cards.has(number)) {
    const image = setup.pictures && picture(`lines/${number}/picture`);
    const ready = Promise.all([ask(`lines/${number}`), image && image.decode().catch(() => {})]);
    cards.set(number, ready.then(([card]) => ({ ...card, image })));
    ready.catch(() => cards.delete(number));
  }
  return cards.get(number);
}

async function show(line) {
  const card = line && (await cardOf(line.number));
  if (shown && shown.number !== line?.number) cards.delete(shown.number);
  shown = line ?? null;
  $("content").hidden = $("verdicts").hidden = !line;
  $("empty").hidden = Boolean(line);
  if (!line) {
    const next = setup.blind ? "Stop the command with Ctrl+C, and it prints the figures." : "Finish writes the corrected copy.";
    $("empty").textContent = state.more ? "Choosing the next rows…" : `Every row is checked. ${next}`;
    return;
  }
  $("where").textContent = [line.number, card.id].filter(Boolean).join(" · ");
  $("card").replaceChildren(...[card.image, ...cardParts(card)].filter(Boolean));
  $("similar").hidden = true;
  $("keep").hidden = line.label === null;
  $("keep").querySelector("bdi").replaceChildren(...breakable(line.label ?? ""));
  $("take").hidden = setup.blind;
  $("take").disabled = line.suggested === null;
  const isRemoval = line.suggested === setup.remove;
  $("take").classList.toggle("removal", isRemoval);
  $("take").querySelector("bdi").replaceChildren(...breakable(isRemoval ? "Remove this row" : line.suggested ?? "–"));
  $("take").querySelector("small").textContent = suggestionNote(line);
  const target = setup.target === "label" ? "the label" : `its “${setup.target}”`;
  const question = setup.blind ? `What is ${target}?` : `Is ${target} right?`;
  $("hint").className = line.verdict === null ? "muted" : "banner";
  $("hint").textContent = line.verdict === null ? question : `Its verdict is ${line.verdict}. Give another, or press Esc to leave it.`;
  // Letters that were typed while this row was on its way are the start of its class.
  if (!$("search").value) $("search").blur();
  listClasses();
  scrollTo(0, 0);
  $("content").scrollTo(0, 0);
}

function suggestionNote(line) {
  if (line.suggested !== null) return "Take the suggestion";
  return state.random?.includes(line.number) ? "Drawn at random, so no suggestion" : "No other class is suggested";
}

// One thing at a time, and whatever goes wrong is said.
async function inTurn(work) {
  if (isBusy) return;
  isBusy = true;
  $("verdicts").ariaBusy = "true";
  turn += 1;
  const slow = setTimeout(() => ($("saved").textContent = "Waiting for the server, or for another run on this sheet…"), SLOW_MS);
  try {
    await work();
  } catch (error) {
    complaint = error instanceof Refused ? `Not saved. ${error.message}` : "";
    warn(complaint || GONE);
    $("saved").textContent = "";
    if (error.status === 409) await refresh().then(() => show(lines.get(shown?.number) ?? waiting()[0]), () => {});
  } finally {
    clearTimeout(slow);
    if ($("saved").textContent.startsWith("Waiting")) $("saved").textContent = "";
    $("undo").disabled = !undoable.length;
    $("verdicts").ariaBusy = "false";
    isBusy = false;
  }
}

async function save(line, verdict) {
  const news = await ask(`lines/${line.number}`, { verdict, was: line.verdict });
  complaint = "";
  take(news);
}

const refresh = async () => take(await ask("state"));

const give = (verdict) =>
  shown && verdict !== null &&
  inTurn(async () => {
    const line = shown;
    $("search").value = "";
    await save(line, verdict);
    undoable.push({ ...line, verdict, before: line.verdict });
    await show(waiting()[0]);
    $("saved").textContent = `Saved ${line.number}: ${change(line.label, verdict)}`;
  });

const undo = () =>
  undoable.length &&
  inTurn(async () => {
    const line = undoable.at(-1);
    await save(line, line.before).catch((error) => {
      if (error.status === 409) undoable.pop();
      throw error;
    });
    undoable.pop();
    await show(lines.get(line.number));
    $("saved").textContent = `Took back the verdict on ${line.number}`;
  });

// Only an empty page moves on by itself: a key must never land on a row that has just changed.
async function poll() {
  const setOut = turn;
  try {
    const news = !isBusy && (await ask("state", null, AbortSignal.timeout(POLL_LIMIT_MS)));
    if (news && setOut === turn && !isBusy) {
      take(news);
      if (!shown) await inTurn(() => show(waiting()[0]));
    }
  } catch (error) {
    if (error instanceof Refused) complaint = ""; // this one lasts only until the sheet is mended
    warn(error.name === "TimeoutError" ? "The server does not answer. Another run may hold the sheet." : explained(error));
  }
  polled = Date.now();
}

async function pollIfDue() {
  if (isPolling || Date.now() - polled < (shown || !state?.more ? POLL_MS : 0)) return;
  isPolling = true;
  await poll();
  isPolling = false;
}

// The classes that have a digit for a key. It must never be the start of another class's name.
function digitKeys() {
  const { classes } = setup;
  if (classes.every((name) => /^\d$/.test(name))) return new Map(classes.map((name) => [name, name]));
  const hasKeys = classes.length <= 9 && !classes.some((name) => /\d/.test(name));
  return new Map(hasKeys ? classes.map((name, place) => [String(place + 1), name]) : []);
}

function listClasses() {
  const typed = $("search").value.trim();
  const few = setup.classes.length <= CLASSES_LISTED ? setup.classes : [];
  const all = typed ? matching(setup.classes, typed) : few;
  matches = all.slice(0, CLASSES_LISTED);
  const options = matches.map((name, place) => {
    const [digit] = [...digitKeys()].find(([, other]) => other === name) ?? [];
    const key = !typed && digit && digit !== name && element("kbd", {}, digit);
    return element("li", { id: `match-${place}`, role: "option", onclick: () => give(name) }, key, element("bdi", {}, name));
  });
  const rest = all.length > matches.length ? `and ${all.length - matches.length} more` : "";
  const remark = typed && !all.length ? "No class matches." : rest;
  $("matches").replaceChildren(...options, remark && element("li", { className: "muted" }, remark));
  select(typed ? 0 : -1);
}

function select(place) {
  selected = place;
  $("matches").querySelectorAll("[role]").forEach((option, at) => (option.ariaSelected = String(at === place)));
  $("search").setAttribute("aria-activedescendant", place < 0 ? "" : `match-${place}`);
}

async function toggleSimilar() {
  const line = shown;
  if (!line || !setup.similar) return;
  $("similar").hidden = !$("similar").hidden;
  if ($("similar").hidden) return;
  $("similar").replaceChildren(element("small", {}, "Looking for similar rows…"));
  const parts = await ask(`lines/${line.number}/similar`).then(
    (rows) => similarRows(rows, setup.pictures),
    (error) => [explained(error)],
  );
  if (shown !== line) return;
  $("similar").replaceChildren(...parts);
  $("similar").scrollIntoView({ block: "center" });
}

async function listEarlier(from) {
  const isListed = (line) => line.verdict !== null && !($("only-changes").checked && line.verdict === line.label);
  const all = [...lines.values()].filter(isListed).reverse();
  const some = all.slice(from, from + HISTORY_PAGE);
  const excerpts = await ask(`excerpts?${new URLSearchParams(some.map((line) => ["line", line.number]))}`);
  const items = some.map((line) => {
    const onclick = () => ($("history").close(), inTurn(() => show(lines.get(line.number))));
    const said = element("b", {}, change(line.label, line.verdict));
    const text = element("span", {}, said, element("small", {}, [line.number, excerpts[line.number]].filter(Boolean).join(" · ")));
    return element("li", {}, element("button", { onclick }, setup.pictures && picture(`lines/${line.number}/picture?small`), text));
  });
  if (!from) $("earlier").replaceChildren(all.length ? "" : element("li", { className: "muted" }, "None yet."));
  $("earlier").append(...items);
  $("older").hidden = from + HISTORY_PAGE >= all.length;
  $("older").onclick = () => listEarlier(from + HISTORY_PAGE).catch((error) => warn(explained(error)));
}

function openFinish() {
  $("inferring").hidden = !state.inferable;
  $("infer").checked = false;
  $("inferring").querySelector("span").textContent =
    `Also correct the unreviewed rows that the verdicts back (${state.inferable}). These are a model's guesses: never use them in a test set.`;
  $("written").textContent = "";
  $("finish").showModal();
}

async function writeCopy() {
  $("write").disabled = true;
  $("written").textContent = "Writing…";
  $("written").textContent = await ask("copy", { infer: $("infer").checked }).then(
    ({ finding, path, log }) => `${finding}\nWrote ${path}\nWrote ${log}`,
    explained,
  );
  $("write").disabled = false;
}

// Letters always search, so typing a class's name can never give a verdict by accident.
function actionFor(event) {
  const move = (step) => () => matches.length && select((selected + step + matches.length) % matches.length);
  if ($("search").value && document.activeElement === $("search")) {
    const clear = () => (($("search").value = ""), $("search").blur(), listClasses());
    return { Enter: () => give(matches[selected] ?? null), ArrowDown: move(1), ArrowUp: move(-1), Escape: clear }[event.key];
  }
  if (digitKeys().has(event.key)) return () => give(digitKeys().get(event.key));
  if (event.shiftKey && event.key.length > 1) return undefined;
  // One Delete too many, while clearing the field, must not remove the row.
  if (document.activeElement === $("search") && event.key === "Delete") return undefined;
  return {
    ArrowLeft: () => give(shown?.label ?? null),
    ArrowRight: () => give(shown?.suggested ?? null),
    ArrowDown: () => give(setup.unsure),
    ArrowUp: undo,
    Delete: () => give(setup.remove),
    Escape: () => inTurn(() => show(waiting()[0])),
    "?": toggleSimilar,
  }[event.key];
}

function onKey(event) {
  const isShortcut = event.metaKey || (event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph");
  if (document.querySelector("dialog[open]") || isShortcut || event.isComposing) return;
  const action = actionFor(event);
  if (action) {
    event.preventDefault();
    if (!event.repeat) action();
  } else if (event.key.length === 1 && event.key !== " ") {
    $("search").focus();
  }
}

async function start() {
  setup = await ask("setup");
  document.title = $("title").textContent = `${setup.blind ? "Blind audit" : "Review"} · ${setup.sheet}`;
  $("search").placeholder = setup.blind ? "Type a class, then Enter" : "Another class: type, then Enter";
  $("open-finish").hidden = $("only-changes").parentElement.hidden = setup.blind;
  $("show-similar").hidden = !setup.similar;
  const showEarlier = () => listEarlier(0).catch((error) => warn(explained(error)));
  const clicks = {
    keep: () => give(shown.label),
    take: () => give(shown.suggested),
    unsure: () => give(setup.unsure),
    remove: () => give(setup.remove),
    undo,
    "show-similar": toggleSimilar,
    "open-history": () => ($("history").showModal(), showEarlier()),
    "only-changes": showEarlier,
    "open-finish": openFinish,
    write: writeCopy,
  };
  Object.entries(clicks).forEach(([id, action]) => $(id).addEventListener("click", action));
  // A double click would give its second verdict to a row that nobody has seen.
  $("verdicts").addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  // A clicked button would keep the focus, and Space or Enter would press it again.
  for (const id of ["verdicts", "undo"]) {
    $(id).addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
  }
  document.body.classList.toggle("blind", setup.blind);
  document.querySelectorAll(".close").forEach((button) => (button.onclick = () => button.closest("dialog").close()));
  $("search").oninput = listClasses;
  addEventListener("keydown", onKey);
  pollIfDue();
  setInterval(pollIfDue, HURRIED_POLL_MS);
}

start().catch((error) => warn(explained(error)));
