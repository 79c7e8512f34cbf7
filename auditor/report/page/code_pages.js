// A CSV that is not Unicode. Its bytes do not say which code page it is in, and a misread name would be another
// reviewer, so the person sees the words and chooses.

const CODE_PAGES = {
  "windows-1252": "Western European", "windows-1250": "Central European", "windows-1251": "Cyrillic",
  gb18030: "Chinese", shift_jis: "Japanese", "euc-kr": "Korean",
};
const WORDS_IN_SAMPLE = 8;

function readingsOf(bytes) {
  return Object.entries(CODE_PAGES).flatMap(([encoding, title]) => {
    try {
      const words = new Set(decoded(bytes, encoding).match(/[^\s",;|]+/g)?.filter((word) => /\P{ASCII}/u.test(word)));
      return [{ title, sample: [...words].slice(0, WORDS_IN_SAMPLE).join(", "), entries: entriesIn(bytes, encoding) }];
    } catch (error) {
      if (error instanceof UnreadableFile) return [];
      throw error;
    }
  });
}

// Null if no code page makes it a decisions file. `take` is given the entries.
function codePageChoice(bytes, take) {
  const readings = readingsOf(bytes);
  if (!readings.length) return null;
  const sample = h("b", {}, readings[0].sample);
  const chosen = () => readings[choice.selectedIndex];
  const choice = h("select", { "aria-label": "Code page", change: () => (sample.textContent = chosen().sample) }, readings.map(({ title }) => h("option", {}, title)));
  return h("p.row.code-page", {}, h("span", {}, "Or read it as ", choice), h("span", {}, "if these words look right: ", sample),
    h("button", { click: () => take(chosen().entries) }, "Import with these words"));
}
