// Which tasks are listed, and the address that says so.

const tasks = report.tasks.toSorted((a, b) => b.risk - a.risk);
// `shown` is the list. It holds the open `task` even once a decision has taken that out of the `matching` ones.
const state = { shown: tasks, matching: tasks.length, task: null, item: "" };

function linkTo(id) {
  return `#task=${encodeURIComponent(id).replaceAll("'", "%27")}`;
}

// Tasks can share an id, which is itself a finding; the later ones are told apart by a number.
const tasksById = new Map();
for (const task of report.tasks) {
  if (!tasksById.has(task.id)) tasksById.set(task.id, []);
  task.copy = tasksById.get(task.id).push(task);
}

const DECISION_FILTERS = {
  undecided: (task) => decisions.status(task) === "undecided",
  "not decided by you": (task) => decisions.mine(task).broken === null,
  confirmed: (task) => decisions.status(task) === "confirmed",
  dismissed: (task) => decisions.status(task) === "dismissed",
  disputed: (task) => decisions.disputed(task),
  "has a repair": (task) => Boolean(task.repairs),
};

function filterSelect(name, options) {
  return h("select", { id: name, "aria-label": name, disabled: !options.length },
    h("option", { value: "" }, `Any ${name}`), options.map((option) => h("option", { value: option }, option)));
}

const findingPlaces = [...new Set(tasks.flatMap((task) => task.findings))];
const filters = {
  search: h("input", { id: "search", type: "search", placeholder: "Search ids, text, checks, reasons  /", "aria-label": "Search" }),
  severity: filterSelect("severity", ["flagged", "error", "warning", "note"]),
  check: filterSelect("check", distinct(findingPlaces.map((place) => shared(place).check))),
  split: filterSelect("split", distinct(tasks.flatMap((task) => task.splits ?? []))),
  decision: filterSelect("decision", Object.keys(DECISION_FILTERS)),
};

function filterQuery() {
  const chosen = [...Object.entries(filters).map(([name, field]) => [name, field.value]), ["item", state.item]];
  return new URLSearchParams(chosen.filter(([, value]) => value)).toString();
}

function addressOf(task) {
  return [task ? linkTo(task.id) : "#tasks", task?.copy > 1 && `copy=${task.copy}`, filterQuery()].filter(Boolean).join("&");
}

// The address is the whole truth, so a link that names no filter clears them all.
function takeFilters(address) {
  for (const [name, field] of Object.entries(filters)) {
    field.value = address.get(name) ?? "";
    if (field.selectedIndex === -1) field.value = "";
  }
  state.item = address.get("item") ?? "";
}

// Thousands of tasks share their texts, so each text is prepared once and searched once for each word.
const searchable = [];
function searchText(place) {
  const value = shared(place);
  const parts = Array.isArray(value) ? [value[1]] : [value.check, value.message, ...value.evidence.flatMap(({ at, text }) => [at, text])];
  return parts.join(" ").toLowerCase();
}

function wordMatcher(word) {
  const answers = [];
  const holds = (place) => (answers[place] ??= (searchable[place] ??= searchText(place)).includes(word));
  return (task) => `task ${task.id}`.toLowerCase().includes(word)
    || task.findings.some(holds) || task.scenario.some(holds) || task.outcome.some(holds)
    || decisions.entries(task).some((entry) => `${entry.rater} ${entry.reason}`.toLowerCase().includes(word));
}

function matchingTasks() {
  const [query, severity, check, split, decision] = Object.values(filters).map((field) => field.value);
  const level = severity === "flagged" ? "" : severity;
  const fitting = (finding) => (!level || finding.severity === level) && (!check || finding.check === check);
  const typed = query.trim().toLowerCase();
  const tests = [
    severity === "flagged" && ((task) => task.flagged),
    (level || check) && ((task) => task.findings.some((place) => fitting(shared(place)))),
    split && ((task) => task.splits?.includes(split)),
    DECISION_FILTERS[decision],
    state.item && ((task) => shared(task.items).includes(state.item)),
    ...typed.split(/\s+/).filter(Boolean).map(wordMatcher),
  ].filter(Boolean);
  const found = tasks.filter((task) => tests.every((test) => test(task)));
  if (!typed) return found;
  const ids = [typed, typed.replace(/^task\s+/, "")];
  const isNamed = (task) => ids.includes(task.id.toLowerCase());
  return [...found.filter(isNamed), ...found.filter((task) => !isNamed(task))];
}

function applyFilters(kept = null) {
  const found = matchingTasks();
  const place = state.shown.indexOf(kept);
  state.matching = found.length;
  state.shown = !kept || found.includes(kept) ? found : found.toSpliced(Math.max(place, 0), 0, kept);
}
