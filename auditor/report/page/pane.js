// The open task: who decided what, and the controls that decide it.

const detail = h("main.stack", { id: "task", tabindex: -1 });
const statusLabel = h("b", { id: "status" });
const opinions = h("div", { id: "opinions" });
const raterName = (entry) => entry.rater || "An unnamed reviewer";

// The second click of a double click would fall on the next task, and so would a Space that was meant to scroll.
function keyButton(id, title, key, action) {
  const click = (event) => {
    if (event.detail > 0) detail.focus({ preventScroll: true });
    if (event.detail < 2) action();
  };
  return h("button", { id, click }, title, key && [" ", h("kbd", {}, key)]);
}

// Set between asking for a dismissal's reason and getting it.
let isDismissing = false;
const enterDismisses = () => isDismissing || !decisions.mine(state.task).broken;

const reasonField = h("input", {
  id: "reason", "aria-label": "Reason", autocomplete: "off",
  input: () => decisions.setReason(state.task, reasonField.value),
  keydown: (event) => {
    if (event.key === "Escape") isDismissing = false;
    if (event.key !== "Enter" || event.isComposing || event.repeat) return;
    if (!enterDismisses()) detail.focus({ preventScroll: true });
    else if (reasonField.value.trim()) decideOpenTask(false);
  },
  blur: () => showDecisions(),
});
const withdrawButton = keyButton("withdraw", "Withdraw", null, () => decideOpenTask(null));
const actions = h("div.row.actions", {},
  keyButton("confirm", "Confirm broken", "c", () => decideOpenTask(true)),
  keyButton("dismiss", "Dismiss", "d", () => (reasonField.value.trim() && enterDismisses() ? decideOpenTask(false) : askForReason())),
  reasonField, withdrawButton,
  keyButton("many", "Decide many…", null, () => openBulk(state.task)),
  h("button", { id: "previous", click: () => step(-1) }, "Previous ", h("kbd", {}, "k")),
  h("button", { id: "next", click: () => step(1) }, "Next ", h("kbd", {}, "j")));

function askForReason() {
  isDismissing = true;
  showDecisions();
  reasonField.focus();
  reasonField.select();
}

function decideOpenTask(broken) {
  const { task } = state;
  // A reason that was just typed goes with the verdict; one given for the opposite verdict does not.
  const isForThis = broken === false || decisions.isEditingReason(task);
  isDismissing = false;
  detail.focus({ preventScroll: true });
  decisions.decide([task], broken, broken === null ? "" : isForThis ? reasonField.value : null);
  if (broken !== null) step(1);
}

function opinionLine(entry) {
  const [verb, tone] = { true: ["confirmed", "error"], false: ["dismissed", "good"], null: ["noted", "muted"] }[entry.broken];
  const when = new Date(entry.decided_at.replace("at_", ""));
  const notes = [
    !isNaN(when) && when.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }),
    !entry.broken && tookBackConfirmation(entry) && "replaces their confirmation",
  ].filter(Boolean).join(" · ");
  return h("p.opinion", {}, h("b", {}, raterName(entry)), " ", h(`span.${tone}`, {}, entry.broken === null && !entry.reason ? "withdrew" : verb),
    entry.reason && `: ${entry.reason}`, " ", h("small.muted", {}, notes));
}

function showDecisions() {
  const { task } = state;
  if (!task) return;
  const [entries, mine, status] = [decisions.entries(task), decisions.mine(task), shownStatus(task)];
  const isPartly = status === "undecided" && entries.some((entry) => entry.broken === false);
  statusLabel.textContent = isPartly ? "has findings that nobody dismissed" : status;
  statusLabel.className = isPartly ? "warning" : STATUS_TONES[status];
  const lines = entries.filter((entry) => entry.broken !== null || entry.reason || tookBackConfirmation(entry)).map(opinionLine);
  const rule = status === "disputed" && h("p.warning", {}, "These disagree. The gate counts the task as confirmed for as long as one confirmation stands.");
  opinions.replaceChildren(...lines, rule || "");
  opinions.hidden = !lines.length;
  withdrawButton.hidden = mine.broken === null;
  reasonField.placeholder = enterDismisses() ? "Reason, then Enter to dismiss" : "Why it is broken";
  if (document.activeElement !== reasonField) reasonField.value = mine.reason;
}

function taskHeading(task) {
  const scores = Object.entries(task.scores).map(([metric, score]) => {
    const name = metric + qualifier(metric, headlineJudge, task.estimates ?? []);
    return [" · ", h("span", { title: report.terms[name] ?? report.terms[metric] }, `${name} ${score ?? "n/a"}`)];
  });
  return h("div.row", {}, h("a", { id: "back", href: addressOf(null) }, "‹ Tasks"), h("h2", {}, /^task/i.test(task.id) ? task.id : `Task ${task.id}`), statusLabel,
    h("span.muted", {}, h("span", { title: report.terms.risk }, `risk ${figure(task.risk)} of 1`), scores, (task.splits ?? []).map((split) => ` · ${split}`)));
}

const repairState = (task) => JSON.stringify([decisions.name, decisions.entries(task).map((entry) => [entry.repairs_accepted, entry.repairs_rejected]).filter((lists) => lists.flat().length)]);
let drawnRepairs = "";

function drawBody() {
  while (opinions.nextSibling) opinions.nextSibling.remove();
  detail.append(...h("div", {}, taskBody(state.task)).children);
  drawnRepairs = repairState(state.task);
  for (const pane of detail.querySelectorAll(".panes > .card")) {
    const mark = pane.querySelector("mark, .cited");
    if (mark && mark.offsetTop + mark.offsetHeight > pane.clientHeight) pane.scrollTop = mark.offsetTop - pane.clientHeight / 2;
  }
}

// A vote on a repair redraws the task, which leaves the reader's place as it was.
function refreshPane() {
  showDecisions();
  if (!state.task || repairState(state.task) === drawnRepairs) return;
  const [top, pageTop, focused] = [detail.scrollTop, scrollY, document.activeElement.id];
  const unfolded = [...detail.querySelectorAll("details")].map((fold) => fold.open);
  drawBody();
  const folds = detail.querySelectorAll("details");
  if (folds.length === unfolded.length) folds.forEach((fold, place) => (fold.open = unfolded[place]));
  detail.scrollTop = top;
  scrollTo(scrollX, pageTop);
  document.getElementById(focused)?.focus({ preventScroll: true });
}

// Without a task, `absence` says why.
function drawPane(absence) {
  reasonField.blur();
  isDismissing = false;
  decisions.finishReason();
  if (!state.task) return detail.replaceChildren(h("p", { id: "absent" }, absence, " ", h("a", { href: "#tasks" }, "Show all tasks")));
  detail.replaceChildren(taskHeading(state.task), actions, opinions);
  showDecisions();
  drawBody();
  detail.scrollTop = 0;
}
