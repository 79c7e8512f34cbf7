// Everybody's decisions: those that came with the page, those imported and those made in this browser.
// They are kept by task fingerprint, as in the gate: one follows a renumbered task, and lapses when its task changes.

const gravesOf = (task) => task.findings.map(shared).filter(({ severity }) => severity !== "note");
const seenIn = (task, covers = () => true) => gravesOf(task).filter(covers).map(({ fingerprint }) => fingerprint);
const taskByFingerprint = new Map(report.tasks.map((task) => [task.fingerprint, task]));
const taskName = (task) => (/^\d+$/.test(task.id) ? `Task ${task.id}` : task.id);
const given = Object.entries(report.decisions).flatMap(([fingerprint, one]) => (one.entries ?? [one]).map((entry) => entryFrom({ ...entry, fingerprint })));

const decisions = {
  name: tidy(store.read(NAME) ?? store.firstName()),
  imports: [],
  // Entries by task fingerprint.
  received: new Map(),
  own: new Map(),
  merged: new Map(),
  // This tab's actions, each with a label and a function that takes it back.
  history: [],
  isExported: false,
  // Called after every change: with a sentence if it was made in this tab, and with the task if it is about one.
  changed: () => {},

  load() {
    this.imports = store.imports((fingerprint) => taskByFingerprint.has(fingerprint));
    this.received = groupedByTask([...given, ...this.imports.flatMap((file) => file.entries)]);
    this.own = groupedByTask(store.ownEntries((fingerprint) => taskByFingerprint.has(fingerprint) || this.received.has(fingerprint)));
    this.merged = new Map();
    for (const fingerprint of new Set([...this.received.keys(), ...this.own.keys()])) this.merge(fingerprint);
  },

  merge(fingerprint) {
    this.merged.set(fingerprint, standing([...(this.received.get(fingerprint) ?? []), ...(this.own.get(fingerprint) ?? [])]));
  },

  entries(task) {
    return this.merged.get(task.fingerprint) ?? [];
  },

  // Without a name, only what was made in this browser is known to be this person's.
  versionsBy(rater, fingerprint) {
    const local = store.own(fingerprint, rater);
    const received = (this.received.get(fingerprint) ?? []).filter((entry) => personOf(entry.rater) === personOf(rater));
    const versions = standing([...received, ...(local ? [local] : [])]);
    return rater ? versions : versions.filter((entry) => local && identityOf(entry) === identityOf(local));
  },

  mine(task) {
    return combined(this.merged.has(task.fingerprint) ? this.versionsBy(this.name, task.fingerprint) : []);
  },

  // As in the gate: one confirmation wins, and a dismissal covers only the findings that the person saw.
  status(task) {
    const entries = this.entries(task);
    if (entries.some((entry) => entry.broken)) return "confirmed";
    const dismissals = entries.filter((entry) => entry.broken === false);
    const covered = (finding) => dismissals.some((entry) => !entry.findings || entry.findings.includes(finding));
    return dismissals.length && seenIn(task).every(covered) ? "dismissed" : "undecided";
  },

  disputed(task) {
    return [true, false].every((verdict) => this.entries(task).some((entry) => entry.broken === verdict));
  },

  keep(fingerprint, rater, stored) {
    store.write(store.ownKey(fingerprint, rater), stored);
    this.isExported = false;
    const others = (this.own.get(fingerprint) ?? []).filter((entry) => personOf(entry.rater) !== personOf(rater));
    this.own.set(fingerprint, [...others, store.own(fingerprint, rater)].filter(Boolean));
    this.merge(fingerprint);
  },

  // Writes a new version of one person's entry, and returns the function that takes it back.
  revise({ id, fingerprint }, rater, change, at = stamp()) {
    const stored = store.read(store.ownKey(fingerprint, rater));
    const versions = this.versionsBy(rater, fingerprint);
    const before = combined(versions);
    const neverLeft = (entry) => entry.decided_at === stored?.decided_at && entry.decided_at > (store.read(LAST_EXPORT) ?? "");
    // An entry with neither name nor time cannot be told from a colleague's, so nothing may claim to replace it.
    const nameable = versions.filter((entry) => !neverLeft(entry) && (entry.rater || entry.decided_at));
    const replaces = [...(stored?.replaces ?? []), ...versions.flatMap((entry) => entry.replaces), ...nameable.map(versionOf)];
    const after = entryFrom({ ...before, ...change(before), task_id: id, fingerprint, rater, replaces, decided_at: at });
    const needless = saysNothing(after) && !replaces.length && !store.firstRelease(fingerprint, rater);
    this.keep(fingerprint, rater, needless ? null : { ...after, source: report.source });

    return () => {
      const now = store.own(fingerprint, rater);
      if (JSON.stringify(contentOf(now ?? entryFrom({}))) !== JSON.stringify(contentOf(after))) return false;
      // What has been exported can come back in a file, so it has to be replaced and not just forgotten.
      if (after.decided_at < (store.read(LAST_EXPORT) ?? "")) this.revise({ id, fingerprint }, rater, () => contentOf(before));
      else this.keep(fingerprint, rater, stored);
      return true;
    };
  },

  record(label, reversals, task = null) {
    // Typing a reason and the verdict that ends it are one action.
    const typed = task && this.isEditingReason(task) ? this.history.pop().reversals : [];
    this.history.push({ label, reversals: [...typed, ...reversals], task });
    this.changed(label, task);
  },

  isEditingReason(task) {
    return this.history.at(-1)?.editing === task;
  },

  finishReason() {
    delete this.history.at(-1)?.editing;
  },

  // Returns the function that puts everything back as it is now.
  checkpoint() {
    const [history, journal] = [[...this.history], (store.journal = new Map())];
    return () => {
      for (const [key, value] of journal) store.write(key, value);
      this.history = history;
      this.load();
      this.changed();
    };
  },

  // Returns the task that the action was about, if it was about one.
  undo() {
    const action = this.history.pop();
    if (!action) return this.changed("Nothing to undo in this tab.");
    const kept = action.reversals.toReversed().filter((reverse) => !reverse()).length;
    this.changed(kept ? `Undone, except for what another tab has changed since: ${action.label}` : `Undone: ${action.label}`);
    return action.task;
  },

  // `broken` is null to withdraw. Without a `reason`, the earlier one stays unless it was for the opposite verdict.
  // With `covers`, the decision is about those findings only, and its reason is added to the earlier one.
  decide(tasks, broken, reason = null, covers = undefined) {
    const at = stamp();
    const reversals = tasks.map((task) => this.revise(task, this.name, (before) => {
      const earlier = before.broken === !broken ? entryFrom({}) : before;
      const reasons = covers ? [earlier.reason, reason] : [reason ?? earlier.reason];
      const findings = broken === null ? null : [...(earlier.findings ?? []), ...seenIn(task, covers)];
      return { broken, findings, reason: [...new Set(reasons)].filter(Boolean).join("; ") };
    }, at));
    const verb = { true: "Confirmed", false: "Dismissed", null: "Withdrew your decision on" }[broken];
    const only = tasks.length === 1 ? tasks[0] : null;
    this.record(`${verb} ${only ? taskName(only) : count(tasks.length, "task")}.`, reversals, only);
  },

  setReason(task, reason) {
    this.record(`Saved your reason for ${taskName(task)}.`, [this.revise(task, this.name, () => ({ reason }))], task);
    this.history.at(-1).editing = task;
  },

  repair(task, fingerprint) {
    const { repairs_accepted: accepted, repairs_rejected: rejected } = this.mine(task);
    return rejected.includes(fingerprint) ? "rejected" : accepted.includes(fingerprint) ? "accepted" : null;
  },

  repairVotes(task, fingerprint) {
    const votes = (entry) => ["accepted", "rejected"].filter((verdict) => entry[`repairs_${verdict}`].includes(fingerprint));
    return this.entries(task).flatMap((entry) => votes(entry).map((verdict) => ({ rater: entry.rater, verdict })));
  },

  // `verdict` is "accepted", "rejected", or null to withdraw.
  setRepair(task, fingerprint, verdict) {
    const listed = (before, as) => [...before[`repairs_${as}`].filter((one) => one !== fingerprint), ...(verdict === as ? [fingerprint] : [])];
    const reverse = this.revise(task, this.name, (before) => ({ repairs_accepted: listed(before, "accepted"), repairs_rejected: listed(before, "rejected") }));
    const verb = { accepted: "Accepted", rejected: "Rejected", null: "Withdrew your verdict on" }[verdict];
    this.record(`${verb} a repair of ${taskName(task)}.`, [reverse], task);
  },

  // A name holds for what is decided from now on.
  rename(name) {
    this.name = tidy(name);
    store.write(NAME, this.name);
    this.changed();
  },

  // Made in this browser before a name was typed, on tasks about which the named person has said nothing.
  signable() {
    const isFree = (entry) => this.versionsBy(this.name, entry.fingerprint).every(saysNothing);
    return this.name ? [...this.own.values()].flat().filter((entry) => !entry.rater && !saysNothing(entry) && isFree(entry)) : [];
  },

  sign() {
    const entries = this.signable();
    const reversals = entries.flatMap((entry) => {
      const task = taskByFingerprint.get(entry.fingerprint) ?? { id: entry.task_id, fingerprint: entry.fingerprint };
      return [this.revise(task, this.name, () => contentOf(entry)), this.revise(task, "", () => contentOf(entryFrom({})))];
    });
    this.record(`Signed ${count(entries.length, "decision")} as ${this.name}.`, reversals);
  },

  // Stores an imported file, or with null forgets it. Returns the function that takes this back.
  keepImport(key, file) {
    const before = store.read(key);
    store.write(key, file && { ...file, source: report.source });
    this.load();
    return () => Boolean(this.keepImport(key, before));
  },

  // Of every task, also those that this page does not have.
  exported() {
    store.write(LAST_EXPORT, stamp());
    this.isExported = true;
    this.load();
    const entries = [...this.merged.values()].flat().filter((entry) => !saysNothing(entry) || entry.replaces.length || Object.keys(entry.extra).length);
    return entries.map((entry) => ({ ...entry, task_id: entry.task_id || (taskByFingerprint.get(entry.fingerprint)?.id ?? "") }));
  },
};

decisions.load();

// Another tab has decided something. A bulk decision sends an event for each task, and one redraw serves them all.
let pendingLoad = null;
addEventListener("storage", () => {
  clearTimeout(pendingLoad);
  pendingLoad = setTimeout(() => {
    decisions.load();
    decisions.changed();
  }, 30);
});
