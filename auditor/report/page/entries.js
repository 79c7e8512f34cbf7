// An entry is one version of all that one person says about one task. `release/decisions.py` merges them in the same way.

const NO_FINDINGS = "none";
const distinct = (values) => [...new Set(values)].sort();
const tidy = (text) => text.normalize("NFC").trim().replace(/^(\d+)[.,]0+$/, "$1");
const personOf = (rater) => rater.toLowerCase();
const versionOf = (entry) => `${{ true: "yes", false: "no", null: "open" }[entry.broken]}_${entry.decided_at || "undated"}`;

// `findings` is null where a dismissal covers every finding, later ones too.
function entryFrom(fields) {
  const { task_id = "", fingerprint, rater, broken = null, reason, findings, decided_at = "", extra = {} } = fields;
  return {
    task_id, fingerprint, broken, decided_at, extra,
    rater: tidy(rater ?? ""),
    reason: tidy(reason ?? ""),
    findings: findings ? distinct(findings).filter((one) => one !== NO_FINDINGS) : null,
    repairs_accepted: distinct(fields.repairs_accepted ?? []),
    repairs_rejected: distinct(fields.repairs_rejected ?? []),
    replaces: distinct(fields.replaces ?? []),
  };
}

const saysNothing = (entry) => entry.broken === null && !entry.reason && !entry.repairs_accepted.length && !entry.repairs_rejected.length;
const tookBackConfirmation = (entry) => entry.replaces.some((version) => version.startsWith("yes_"));
const contentOf = ({ broken, reason, findings, repairs_accepted, repairs_rejected }) => ({ broken, reason, findings, repairs_accepted, repairs_rejected });
const identityOf = (entry) => JSON.stringify([personOf(entry.rater), entry.decided_at, contentOf(entry)]);

function joinedCells(first, second) {
  const cells = new Map(Object.entries(first));
  for (const [name, text] of Object.entries(second)) {
    const had = cells.get(name) ?? "";
    if (!had.includes(text)) cells.set(name, text.includes(had) ? text : `${had} | ${text}`);
  }
  return Object.fromEntries(cells);
}

// One task's entries, each once, without those that their own author replaced. Being newer is not enough to replace one.
function standing(entries) {
  const [replaced, once] = [new Set(), new Map()];
  for (const entry of entries) {
    const others = entry.decided_at ? entry.replaces.filter((version) => version !== versionOf(entry)) : [];
    for (const version of others) replaced.add(`${version} ${personOf(entry.rater)}`);
    const twin = once.get(identityOf(entry));
    const joined = twin && { ...twin, task_id: twin.task_id || entry.task_id, replaces: distinct([...twin.replaces, ...entry.replaces]), extra: joinedCells(twin.extra, entry.extra) };
    once.set(identityOf(entry), joined ?? entry);
  }
  return [...once.values()].filter((entry) => !replaced.has(`${versionOf(entry)} ${personOf(entry.rater)}`));
}

// One person's versions as one. Where they conflict, a confirmation and a repair's rejection win.
function combined(entries) {
  const gravest = entries.findLast((entry) => entry.broken) ?? entries.findLast((entry) => entry.broken === false) ?? entries.at(-1);
  const rejected = entries.flatMap((entry) => entry.repairs_rejected);
  const accepted = entries.flatMap((entry) => entry.repairs_accepted).filter((repair) => !rejected.includes(repair));
  const extra = entries.map((entry) => entry.extra).reduce(joinedCells, {});
  return entryFrom({ ...gravest, repairs_accepted: accepted, repairs_rejected: rejected, extra });
}

function groupedByTask(entries) {
  const groups = new Map();
  for (const entry of entries) {
    if (!groups.has(entry.fingerprint)) groups.set(entry.fingerprint, []);
    groups.get(entry.fingerprint).push(entry);
  }
  return groups;
}
