// The list of tasks. Only a stretch of it is drawn, so that any number of tasks filter and open at once.

const LIST_PAGE = 150;
const LONG_ID = 32;
const STATUS_TONES = { confirmed: "error", disputed: "warning", dismissed: "good", undecided: "muted" };
const taskList = h("div", { id: "list" });
const tally = h("p.muted", { id: "tally" });
const drawn = { from: 0, to: 0, rows: new Map() };

const shownStatus = (task) => (decisions.disputed(task) ? "disputed" : decisions.status(task));
const idParts = (id) => id.split(/([^\p{L}\p{N}_-]+)/u).filter(Boolean);

// Generated ids are long and nearly alike, so what differs from the neighbouring row stands out.
function rowTitle(task, neighbour) {
  if (task.id.length <= LONG_ID || !neighbour) return h("b", {}, taskName(task));
  const common = new Set(idParts(neighbour.id));
  return h("b.long", {}, idParts(task.id).map((part) => [h("wbr"), common.has(part) ? part : h("strong", {}, part)]));
}

function listRow(place) {
  const task = state.shown[place];
  const gravest = task.findings.map(shared).find((finding) => finding.severity !== "note");
  const gaps = Object.keys(task.not_assessed).join(", ");
  const quiet = gaps ? `Not assessed: ${gaps}` : "No errors or warnings";
  const status = shownStatus(task);
  const raters = distinct(decisions.entries(task).filter((entry) => entry.broken !== null).map((entry) => entry.rater).filter(Boolean));
  const row = h("a", { href: addressOf(task), "aria-current": task === state.task && "true" },
    rowTitle(task, state.shown[place - 1] ?? state.shown[place + 1]),
    h(`span.risk.${task.flagged ? gravest?.severity ?? "warning" : "muted"}`, { title: `Risk, ${report.terms.risk}` }, figure(task.risk)),
    status !== "undecided" && h(`small.status.${STATUS_TONES[status]}`, {}, [status, raters.join(", ")].filter(Boolean).join(" · ")),
    h("small.muted", {}, gravest ? `${gravest.check}: ${gravest.message}` : quiet));
  drawn.rows.set(task, row);
  return row;
}

const listRows = (from, to) => Array.from({ length: to - from }, (_, offset) => listRow(from + offset));
const earlierRows = h("button", { click: () => drawList(drawn.from - LIST_PAGE, drawn.to) }, "Show earlier");
const laterRows = h("button", { click: extendList }, "Show more");

function drawList(from = 0, to = from + LIST_PAGE) {
  drawn.to = Math.min(to, state.shown.length);
  drawn.from = Math.min(Math.max(from, 0), drawn.to);
  drawn.rows.clear();
  [earlierRows.hidden, laterRows.hidden] = [drawn.from === 0, drawn.to === state.shown.length];
  taskList.replaceChildren(earlierRows, ...listRows(drawn.from, drawn.to), laterRows);
  tally.replaceChildren(`${state.matching.toLocaleString("en")} of ${count(tasks.length, "task")}, by risk`,
    state.item ? ` · policy item ${state.item}` : "", filterQuery() ? h("a", { id: "clear", href: "#tasks" }, "Clear filters") : "");
}

function extendList() {
  const from = drawn.to;
  drawn.to = Math.min(from + LIST_PAGE, state.shown.length);
  laterRows.before(...listRows(from, drawn.to));
  laterRows.hidden = drawn.to === state.shown.length;
}

function redrawRow(task) {
  drawn.rows.get(task)?.replaceWith(listRow(state.shown.indexOf(task)));
}

function markOpenRow() {
  taskList.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (!state.task) return;
  if (!drawn.rows.has(state.task)) drawList(state.shown.indexOf(state.task) - LIST_PAGE / 2);
  drawn.rows.get(state.task).setAttribute("aria-current", "true");
  // On a narrow window the whole page scrolls, and must not do so under a search that is being typed.
  if (taskList.scrollHeight > taskList.clientHeight) drawn.rows.get(state.task).scrollIntoView({ block: "nearest" });
}

taskList.addEventListener("scroll", () => taskList.scrollTop + 2 * taskList.clientHeight > taskList.scrollHeight && extendList());
