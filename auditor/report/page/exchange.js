// The reviewer's name, import and export, and the bar that says what just happened.

const NAMES_IN_NOTICE = 10;
const progress = h("span.muted.push", { id: "progress" });
const nameField = h("input", { id: "rater", size: 10, placeholder: "Your name", "aria-label": "Your name", value: decisions.name, input: () => decisions.rename(nameField.value) });
const filePicker = h("input", { id: "files", type: "file", multiple: true, accept: ".csv,.tsv,.txt", hidden: true, change: importChosenFiles });
const reviewControls = [
  progress,
  h("span.row.exchange", {}, nameField, filePicker, h("button", { id: "import", click: () => filePicker.click() }, "Import"), keyButton("export", "Export", "e", exportDecisions)),
];
const [notice, refusals, standingNotes] = [h("span", { id: "notice", role: "status" }), h("div", { id: "refusals", role: "alert" }), h("span.row.push")];
const undoButton = keyButton("undo", "Undo", "u", () => undoLast());
const statusBar = h("footer", {}, refusals, h("div.row", {}, notice, undoButton, standingNotes));

const decidedTasks = () => (decisions.merged.size ? tasks.filter((task) => decisions.merged.has(task.fingerprint)) : []);
const tasksThatAre = (status) => decidedTasks().filter((task) => decisions.status(task) === status);
const disputedTasks = () => decidedTasks().filter((task) => decisions.disputed(task));
const hasUnexported = () => [...store.unsaved.keys()].some((key) => key.startsWith(OWN)) && !decisions.isExported;

function importNote(file) {
  const remove = () => decisions.record(`Removed the import ${file.name}.`, [decisions.keepImport(file.key, null)]);
  return h("span.imported.muted", {}, `Imported: ${file.name} `, h("button", { click: (event) => event.detail < 2 && remove(), "aria-label": `Remove the import ${file.name}` }, "Remove"));
}

function showProgress(message) {
  const decided = tasksThatAre("confirmed").length + tasksThatAre("dismissed").length;
  const disputed = disputedTasks().length;
  progress.replaceChildren(`${decided.toLocaleString("en")} decided · ${(tasks.length - decided).toLocaleString("en")} undecided`,
    ...(disputed ? [" · ", h("a.warning", { id: "disputed", href: "#tasks&decision=disputed" }, `${disputed.toLocaleString("en")} disputed`)] : []));
  const unnamed = decisions.signable().length;
  const notes = [
    store.unsaved.size > 0 && h("b.error", {}, "This browser cannot store all your decisions: export before you leave."),
    unnamed > 0 && h("button", { id: "sign", click: () => decisions.sign() }, `Sign ${count(unnamed, "unnamed decision")} as ${decisions.name}`),
    !decisions.name && decisions.own.size > 0 && h("span.muted", {}, "Type your name above, so that others see who decided."),
    ...decisions.imports.map(importNote),
  ].filter(Boolean);
  standingNotes.replaceChildren(...notes);
  if (message) {
    notice.textContent = message;
    refusals.replaceChildren();
  }
  undoButton.hidden = !decisions.history.length;
  undoButton.title = decisions.history.at(-1)?.label ?? "";
  statusBar.hidden = !notice.textContent && !notes.length && !refusals.children.length;
}

function exportDecisions() {
  const entries = decisions.exported();
  const href = URL.createObjectURL(new Blob([asCsv(entries)], { type: "text/csv" }));
  h("a", { href, download: "decisions.csv" }).click();
  showProgress(`Exported ${count(entries.length, "row")} as decisions.csv.`);
}

// Whatever can turn a failing gate into a pass is said.
function importSummary(files, before) {
  const entries = files.flatMap((file) => file.entries);
  const elsewhere = entries.filter((entry) => !taskByFingerprint.has(entry.fingerprint)).length;
  const freed = before.confirmed.filter((task) => decisions.status(task) !== "confirmed");
  const dismissed = tasksThatAre("dismissed").filter((task) => !before.dismissed.has(task)).length;
  const disputed = disputedTasks().length;
  return [
    `Imported ${count(entries.length, "row")} from ${files.map((file) => file.name).join(", ")}.`,
    dismissed > 0 && `Newly dismissed: ${count(dismissed, "task")}.`,
    freed.length > 0 && `Their own reviewers took back the confirmation of ${count(freed.length, "task")}: ${freed.slice(0, NAMES_IN_NOTICE).map(taskName).join(", ")}${freed.length > NAMES_IN_NOTICE ? ", …" : "."}`,
    disputed > 0 && `Disputed: ${count(disputed, "task")}.`,
    elsewhere > 0 && `Kept for the export: ${count(elsewhere, "row")} about tasks that have changed or are not on this page.`,
  ].filter(Boolean).join(" ");
}

// `problems` are the refusals that still stand afterwards.
function importFiles(files, problems) {
  if (files.length) {
    const before = { confirmed: tasksThatAre("confirmed"), dismissed: new Set(tasksThatAre("dismissed")) };
    const isHeld = (file) => decisions.imports.some((held) => JSON.stringify(held.entries) === JSON.stringify(file.entries));
    const reversals = files.flatMap((file) => (isHeld(file) ? [] : [decisions.keepImport(IMPORTED + stamp(), file)]));
    decisions.record(`Imported ${files.map((file) => file.name).join(", ")}.`, reversals);
    showProgress(importSummary(files, before));
  }
  refusals.replaceChildren(...problems);
  showProgress();
}

function refusal(name, bytes, error) {
  const take = (entries) => importFiles([{ name, entries }], [...refusals.children].filter((other) => other !== shown));
  const shown = h("div", {},
    h("p.banner", {}, `${name} was not imported: ${error.message.replace(/\.$/, "")}.`),
    error instanceof NotUnicode && codePageChoice(bytes, take));
  return shown;
}

async function importChosenFiles() {
  const [chosen, files, problems] = [[...filePicker.files], [], []];
  filePicker.value = "";
  for (const file of chosen) {
    let bytes = null;
    try {
      bytes = new Uint8Array(await file.arrayBuffer());
      files.push({ name: file.name, entries: entriesIn(bytes) });
    } catch (error) {
      if (!(error instanceof UnreadableFile || error instanceof DOMException)) throw error;
      problems.push(refusal(file.name, bytes, error));
    }
  }
  importFiles(files, problems);
}

addEventListener("beforeunload", (event) => hasUnexported() && event.preventDefault());
