// Puts the page together, and moves between its tabs and tasks.

// With more tasks than this, a search waits for a pause in the typing.
const INSTANT_SEARCH = 5000;
const SEARCH_PAUSE = 200;
const NO_MATCH = "No task matches these filters.";

const review = h("div", { id: "review" }, h("aside", {}, h("div.filters", {}, Object.values(filters), tally), taskList), detail);
const otherView = h("div.view");
// A narrow window shows the open task in place of the list, once one has been asked for.
const isAskedFor = () => review.classList.contains("open");

function showTask(task, absence = NO_MATCH) {
  state.task = task;
  markOpenRow();
  drawPane(absence);
}

function rememberAddress() {
  tabs.tasks.href = addressOf(isAskedFor() ? state.task : null);
  history.replaceState(null, "", tabs.tasks.hash);
}

// The task takes the focus, so that the arrow keys, Space and Page Down scroll it.
function focusTask() {
  if (isAskedFor()) detail.scrollIntoView();
  detail.focus({ preventScroll: true });
}

function redrawList(kept) {
  const { scrollTop } = taskList;
  applyFilters(kept);
  drawList(drawn.from, Math.max(drawn.to, drawn.from + LIST_PAGE));
  taskList.scrollTop = scrollTop;
}

function goTo(task) {
  if (state.shown.length !== state.matching || !state.shown.includes(task)) redrawList(task);
  review.classList.add("open");
  showTask(task);
  rememberAddress();
  focusTask();
}

function step(by) {
  const next = state.shown[state.shown.indexOf(state.task) + by];
  if (next) goTo(next);
}

function undoLast() {
  const task = decisions.undo();
  if (task && !review.hidden) goTo(task);
}

let pendingSearch = null;
function filtersChanged() {
  clearTimeout(pendingSearch);
  pendingSearch = null;
  applyFilters();
  drawList();
  taskList.scrollTop = 0;
  const stays = isAskedFor() && state.shown.includes(state.task);
  review.classList.toggle("open", stays && detail.offsetParent !== null);
  showTask(stays ? state.task : state.shown[0] ?? null);
  rememberAddress();
}

function focusSearch() {
  if (!filters.search.offsetParent) {
    review.classList.remove("open");
    rememberAddress();
  }
  filters.search.focus();
  filters.search.select();
}

function openFirstMatch() {
  if (pendingSearch) filtersChanged();
  if (state.matching) goTo(matchingTasks()[0]);
}

function showTasksAt(address) {
  const [before, id, wasListHidden] = [filterQuery(), address.get("task"), isAskedFor() && !taskList.offsetParent];
  const asked = tasksById.get(id)?.[(address.get("copy") ?? 1) - 1] ?? null;
  takeFilters(address);
  applyFilters(asked);
  if (filterQuery() === before) redrawList(asked);
  else drawList();
  review.classList.toggle("open", id !== null);
  if (id !== null) showTask(asked, `This page has no task “${id}”.`);
  else showTask(filterQuery() === before && state.shown.includes(state.task) ? state.task : state.shown[0] ?? null);
  tabs.tasks.href = addressOf(asked);
  if (wasListHidden && id === null) drawn.rows.get(state.task)?.scrollIntoView({ block: "center" });
  focusTask();
}

function route() {
  const address = new URLSearchParams(location.hash.slice(1));
  const view = Object.keys(views).find((name) => address.has(name)) ?? "tasks";
  for (const [name, tab] of Object.entries(tabs)) tab.ariaCurrent = name === view ? "page" : null;
  [review.hidden, otherView.hidden] = [view !== "tasks", view === "tasks"];
  if (view === "tasks") return showTasksAt(address);
  otherView.replaceChildren(h("main.reading", {}, { policy: policyView, runs: runsView, about: aboutView }[view]()));
  otherView.scrollTop = 0;
}

for (const field of Object.values(filters).filter((field) => field !== filters.search)) {
  // After a choice by mouse the keys go back to the review; a keyboard user keeps the focus.
  let byPointer = false;
  field.addEventListener("pointerdown", () => (byPointer = true));
  field.addEventListener("keydown", () => (byPointer = false));
  field.addEventListener("change", () => {
    filtersChanged();
    if (byPointer) detail.focus({ preventScroll: true });
  });
}
filters.search.addEventListener("input", () => {
  clearTimeout(pendingSearch);
  if (tasks.length <= INSTANT_SEARCH) filtersChanged();
  else pendingSearch = setTimeout(filtersChanged, SEARCH_PAUSE);
});
addEventListener("hashchange", route);

// The open task never changes under the reader, whatever an import or another tab does to the list.
decisions.changed = (message, only) => {
  if (only && !filters.decision.value) redrawRow(only);
  else redrawList(state.task);
  if (!state.task && state.shown.length && !isAskedFor()) showTask(state.shown[0]);
  refreshPane();
  showProgress(message);
};

document.body.className = "app";
document.body.append(pageHeader(reviewControls), review, otherView, statusBar);
showProgress();
route();
