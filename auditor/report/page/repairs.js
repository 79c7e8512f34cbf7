// The repairs that are proposed for a task: each as a diff, with its proof, to accept or reject.

const EDIT_VERBS = { set: "Change", insert: "Add at", remove: "Remove" };
const LONG_TEXT = 200;
const COMPARABLE = new Map([
  [true, "Scores from before the repair stay comparable."],
  [false, "Scores from before the repair cannot be compared with later ones."],
]);

function editView(edit) {
  const isBoth = edit.old.length > 0 && edit.new.length > 0;
  const side = (sign, tag, pieces) => pieces.length > 0
    && h(`div.line.${tag}`, {}, h("span", {}, sign), h("span", {}, pieces.map(([text, differs]) => (differs && isBoth ? h(tag, {}, text) : text))));
  // A long text that only gains words is shown once.
  const onlyGains = !edit.old.some(([, differs]) => differs) && edit.old.reduce((length, [text]) => length + text.length, 0) > LONG_TEXT;
  return h("div.diff.mono", {}, h("p.muted", {}, `${edit.file} · ${onlyGains ? "Add the marked words to" : EDIT_VERBS[edit.kind]} ${edit.at}`),
    !onlyGains && side("−", "del", edit.old), side("+", "ins", edit.new));
}

function verificationView(repair) {
  const outcome = (passed) => (passed === null ? h("span.muted", {}, "Not done") : h(passed ? "span.good" : "b.error", {}, passed ? "Passed" : "Failed"));
  const steps = repair.steps.map(([name, passed, detail]) => [outcome(passed), [name[0].toUpperCase() + name.slice(1), h("span.muted", {}, `. ${detail}`)]]);
  const passed = repair.steps.filter(([, passes]) => passes).map(([name]) => name);
  const undone = repair.steps.filter(([, passes]) => passes === null).map(([name]) => name);
  const moved = repair.moved.map(([run, trial, passes]) => `${run}, trial ${trial}, would ${passes ? "pass" : "fail"}`);
  return [
    repair.verified
      ? h("p", {}, h("b.good", {}, "Verified"), ` on an edited copy: ${passed.join("; ")}. `, COMPARABLE.get(repair.comparable),
        undone.length > 0 && h("span.muted", {}, ` Not checked: whether ${undone.join("; ")}.`))
      : h("p", {}, h(repair.failed ? "b.error" : "b.warning", {}, repair.failed ? "Failed verification" : "Not verified"), `. ${repair.obstacle} `,
        repair.by_hand ? "The edit must be made by hand." : "It goes into a patch only once it is verified."),
    h("details", {}, h("summary.muted", {}, `${count(steps.length, "step")} of verification, ${passed.length} passed`),
      terms(moved.length ? [...steps, ["Trials", moved.join("\n")]] : steps)),
  ];
}

function votesView(task, repair) {
  const own = decisions.repair(task, repair.fingerprint);
  const votes = decisions.repairVotes(task, repair.fingerprint);
  const isDisputed = new Set(votes.map(({ verdict }) => verdict)).size > 1;
  // A pressed button does nothing, so that a double click does not take itself back.
  const button = (verdict, title) => h(`button.${verdict}`, {
    id: `${verdict}-${repair.fingerprint}`, "aria-pressed": String(own === verdict),
    click: () => own !== verdict && decisions.setRepair(task, repair.fingerprint, verdict),
  }, title);
  return h("div.row", {}, button("accepted", "Accept repair"), button("rejected", "Reject repair"),
    own && h("button", { click: () => decisions.setRepair(task, repair.fingerprint, null) }, "Withdraw vote"),
    isDisputed && h("b.warning", {}, "Disputed, so it stays out of the patch."),
    h("span.muted.votes", {}, votes.map(({ rater, verdict }) => `${verdict} by ${rater || "an unnamed reviewer"}`).join(", ") || "undecided"));
}

function repairCard(task, repair) {
  const origin = `for ${repair.checks.join(", ")} · written by ${repair.model ?? "code"}`;
  return h("section.card.repair.stack", {},
    h("div.row", {}, h("h3", {}, repair.alternative ? "Possible repair: the choice is yours" : "Proposed repair"), h("small.muted.push", {}, origin)),
    h("p", {}, repair.summary),
    folding(repair.edits, 4, "edit", editView),
    repair.copies.length > 0 && h("p.muted", {}, `The task's copies get the same edits, in ${repair.copies.join(", ")}.`),
    verificationView(repair),
    votesView(task, repair));
}

function repairsView(task) {
  const command = (words) => h("code", {}, `audit fix SOURCE ${words}`);
  if (task.repairs) {
    return [task.repairs.map((repair) => repairCard(task, repair)),
      h("p.muted", {}, "For a patch of the accepted repairs, export the decisions and run ", command("--decisions decisions.csv --out DIR"), " with this audit's source and options.")];
  }
  if (!task.flagged) return null;
  if (task.no_repair) return h("p.muted", {}, h("b", {}, "Not repaired. "), task.no_repair);
  if (task.untried) return h("p.muted", {}, "This page has repairs for the riskiest tasks only. ", command("--out DIR"), " writes one with them all.");
  return h("p.muted", {}, report.repairs_absent ?? ["Code has no repair for this task. ", command("--judge PROVIDER/MODEL --out DIR"), " has a model write one."]);
}
