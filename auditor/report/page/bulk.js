// One decision on many tasks, with a list of those that it will touch.

const BULK_PAGE = 200;

// Each has its tasks, and says which of their findings a dismissal `covers`.
function bulkChoices(open) {
  // Notes are a cause only where there is nothing graver.
  const causesOf = gravesOf(open).length ? gravesOf : (task) => task.findings.map(shared);
  const choices = new Map();
  const offer = (title, covers) => choices.has(title) || choices.set(title, { title, covers, tasks: tasks.filter((task) => causesOf(task).some(covers)) });
  for (const { check, message } of causesOf(open)) {
    offer(`${check}: ${message}`, (finding) => finding.check === check && finding.message === message);
    offer(`Any ${check} finding`, (finding) => finding.check === check);
  }
  const check = filters.check.value;
  const listed = { title: "The list, as it is filtered", covers: (finding) => !check || finding.check === check, tasks: matchingTasks() };
  return [...choices.values(), listed];
}

// What the person has decided the other way, or decided already, is left alone.
function bulkTargets({ tasks: chosen, covers }, broken) {
  return chosen.filter((task) => {
    const mine = decisions.mine(task);
    const isLeft = (finding) => covers(finding) && mine.findings && !mine.findings.includes(finding.fingerprint);
    return mine.broken === null || (!broken && !mine.broken && gravesOf(task).some(isLeft));
  });
}

function pagedNames(targets, from = 0) {
  const note = (task) => shownStatus(task) !== "undecided" && h(`small.${STATUS_TONES[shownStatus(task)]}`, {}, ` ${shownStatus(task)}`);
  const more = h("button", { type: "button", click: () => more.replaceWith(...pagedNames(targets, from + BULK_PAGE)) }, "Show more");
  const names = targets.slice(from, from + BULK_PAGE).map((task) => h("p", {}, taskName(task), note(task)));
  return from + BULK_PAGE < targets.length ? [...names, more] : names;
}

function openBulk(open) {
  const choices = bulkChoices(open);
  const radio = (name, value, checked, ...label) => h("label", {}, h("input", { type: "radio", name, value, checked }), h("span", {}, label));
  const reason = h("input", { id: "bulk-reason", placeholder: "Reason", "aria-label": "Reason", autocomplete: "off", autofocus: true });
  const [effect, touched, apply] = [h("p", { id: "bulk-effect" }), h("div", { id: "bulk-tasks", tabindex: 0 }), h("button", { id: "bulk-apply" })];
  let plan = null;

  function preview() {
    const [choice, broken] = [choices[form.elements.cause.value], form.elements.verdict.value === "confirm"];
    plan = { broken, covers: choice.covers, targets: bulkTargets(choice, broken) };
    const spared = choice.tasks.length - plan.targets.length;
    const partly = broken ? 0 : plan.targets.filter((task) => !gravesOf(task).every(choice.covers)).length;
    effect.textContent = [
      plan.targets.length ? `This will touch the ${count(plan.targets.length, "task")} below.` : "This would touch no task.",
      partly > 0 && `Other findings, on ${count(partly, "task")}, are not dismissed.`,
      spared > 0 && `It leaves out ${count(spared, "task")} that you have decided.`,
    ].filter(Boolean).join(" ");
    touched.replaceChildren(...pagedNames(plan.targets));
    apply.textContent = `${broken ? "Confirm" : "Dismiss"} ${count(plan.targets.length, "task")}`;
    [apply.disabled, reason.required] = [!plan.targets.length, !broken];
  }

  function submit(event) {
    event.preventDefault();
    if (!plan.broken && !reason.value.trim()) return reason.focus();
    dialog.close();
    decisions.decide(plan.targets, plan.broken, reason.value.trim() || null, plan.covers);
  }

  const form = h("form.stack", { submit, change: (event) => event.target !== reason && preview() },
    h("h2", {}, "Decide many tasks at once"),
    h("fieldset", {}, h("legend", {}, "Which tasks"),
      choices.map((choice, place) => radio("cause", place, place === 0, h("b", {}, count(choice.tasks.length, "task")), ` · ${choice.title}`))),
    h("fieldset.row", {}, h("legend", {}, "Decision"), radio("verdict", "dismiss", true, "Dismiss these findings"), radio("verdict", "confirm", false, "Confirm as broken")),
    reason, effect, touched,
    h("div.row.closing", {}, apply, h("button", { type: "button", click: () => dialog.close() }, "Cancel")));
  const dialog = h("dialog", { id: "bulk", "aria-label": "Decide many tasks at once", close: () => { dialog.remove(); detail.focus({ preventScroll: true }); } }, form);
  preview();
  document.body.append(dialog);
  dialog.showModal();
}
