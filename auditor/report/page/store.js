// What this browser holds. Each person's entry for a task, and each import, has a key of its own, so tabs overwrite nothing.

const OWN = "audit 2 entry ";
const IMPORTED = "audit 2 import ";
const NAME = "audit 2 rater";
const LAST_EXPORT = "audit 2 exported";
// The first release kept one decision for each task, and one name for them all. Those keys are read and never written.
const FIRST_RELEASE = "audit 1 ";
const FIRST_NAME = "audit 1 rater";

const store = {
  // What the browser refused, because its storage is full or switched off. It lasts as long as the tab.
  unsaved: new Map(),
  // What each key held at the last checkpoint, if it has been written since.
  journal: new Map(),

  read(key) {
    if (this.unsaved.has(key)) return this.unsaved.get(key);
    try {
      return JSON.parse(localStorage.getItem(key));
    } catch {
      return null;
    }
  },

  write(key, value) {
    if (key !== LAST_EXPORT && !this.journal.has(key)) this.journal.set(key, this.read(key));
    try {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
      this.unsaved.delete(key);
    } catch {
      this.unsaved.set(key, value);
    }
  },

  keys(prefix) {
    let saved = [];
    try {
      saved = Object.keys(localStorage);
    } catch {
      // Storage is switched off, which the first write reports.
    }
    return distinct([...saved, ...this.unsaved.keys()].filter((key) => key.startsWith(prefix) && this.read(key)));
  },

  ownKey: (fingerprint, rater) => `${OWN}${fingerprint} ${personOf(rater)}`,

  // One person's entry for a task, as it was made in this browser.
  own(fingerprint, rater) {
    const stored = this.read(this.ownKey(fingerprint, rater)) ?? this.firstRelease(fingerprint, rater);
    return stored && entryFrom(stored);
  },

  firstRelease(fingerprint, rater) {
    const decision = personOf(rater) === personOf(this.firstName()) && this.read(FIRST_RELEASE + fingerprint);
    return decision ? { ...decision, fingerprint, rater: this.firstName() } : null;
  },

  firstName() {
    return tidy(this.read(FIRST_NAME) ?? "");
  },

  // Pages of other benchmarks can share the storage. Their entries stay out of this page and its export.
  ownEntries(isKnown) {
    const stored = this.keys(OWN).map((key) => this.read(key)).filter((entry) => entry.source === report.source || isKnown(entry.fingerprint));
    const first = this.keys(FIRST_RELEASE).map((key) => key.slice(FIRST_RELEASE.length)).filter(isKnown);
    const untouched = first.filter((fingerprint) => !this.read(this.ownKey(fingerprint, this.firstName())));
    return [...untouched.map((fingerprint) => this.own(fingerprint, this.firstName())), ...stored.map(entryFrom)];
  },

  imports(isKnown) {
    const files = this.keys(IMPORTED).map((key) => ({ key, ...this.read(key) }));
    return files.filter((file) => file.source === report.source || file.entries.some((entry) => isKnown(entry.fingerprint)));
  },
};

// The prefix keeps a spreadsheet from rewriting the time. No two of a tab's stamps are the same.
let lastStamp = 0;
function stamp() {
  lastStamp = Math.max(Date.now(), lastStamp + 1);
  return `at_${new Date(lastStamp).toISOString()}`;
}
