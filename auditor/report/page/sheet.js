// The decisions file, written and read. Reading follows `sources/sheet.py`, with the columns and words that it is given.

const FORMAT = report.decisions_format;
const DELIMITERS = [",", ";", "\t", "|"];
const HEADER_WITHIN = 30;
const FORMULA = /^(\s*[=+\-@]|[\t\r])/;
const CONTROL = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

class UnreadableFile extends Error {}
class NotUnicode extends UnreadableFile {}

function asCsv(entries) {
  // A leading apostrophe keeps a spreadsheet from running a cell as a formula, and `fp_` from taking it for a number.
  const cell = (value) => `"${String(value).replace(FORMULA, "'$&").replaceAll('"', '""')}"`;
  const prefixed = (fingerprints) => fingerprints.map((fingerprint) => `fp_${fingerprint}`).join(" ");
  const added = [...new Set(entries.flatMap((entry) => Object.keys(entry.extra)))];
  const rows = entries.map((entry) => {
    const cells = {
      ...entry,
      // The id is the benchmark's text, and a terminal would obey an escape code in it. The fingerprint names the task.
      task_id: entry.task_id.replace(CONTROL, "\ufffd"),
      broken: { true: "yes", false: "no", null: "" }[entry.broken],
      fingerprint: prefixed([entry.fingerprint]),
      // An empty cell would dismiss every finding, later ones too.
      findings: entry.findings ? prefixed(entry.findings) || NO_FINDINGS : "",
      version: report.decisions_version,
      repairs_accepted: prefixed(entry.repairs_accepted),
      repairs_rejected: prefixed(entry.repairs_rejected),
      replaces: entry.replaces.join(" "),
    };
    const extra = new Map(Object.entries(entry.extra));
    return [...Object.keys(FORMAT.columns).map((column) => cells[column]), ...added.map((name) => extra.get(name) ?? "")];
  });
  const header = [...Object.values(FORMAT.columns).map(([first]) => first), ...added];
  return `\ufeff${[header, ...rows].map((row) => row.map(cell).join(",")).join("\r\n")}\r\n`;
}

function decoded(bytes, encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()] ?? "utf-8") {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new NotUnicode("not UTF-8 text. Save it as “CSV UTF-8” (in Excel, under File, Save As)");
  }
}

// Rows of {line, cells}. A row with a stray quotation mark has no cells, and reading goes on from the next line.
function gridOf(text, delimiter) {
  const field = new RegExp(` *(?:"([^"]*(?:""[^"]*)*)"|(?![" ])([^${delimiter}\\n]*))([${delimiter}\\n]|$)`, "y");
  const rows = [];
  for (let at = 0, line = 1; at < text.length; ) {
    let [cells, match] = [[], null];
    field.lastIndex = at;
    do {
      match = field.exec(text);
      cells.push(match?.[1]?.replaceAll('""', '"') ?? match?.[2]);
    } while (match?.[3] === delimiter);
    const end = match ? field.lastIndex : text.indexOf("\n", at) + 1 || text.length;
    rows.push({ line, cells: match && cells });
    line += text.slice(at, end).split("\n").length - 1;
    at = end;
  }
  return rows;
}

const headingOf = (text) => text.replace(/[^\p{L}\p{N}]+/gu, "").toLowerCase();
const unguarded = (cell = "") => (cell.startsWith("'") && FORMULA.test(cell.slice(1)) ? cell.slice(1) : cell.trim());

function placesIn(cells) {
  const headings = cells.map(headingOf);
  const places = Object.entries(FORMAT.columns).map(([column, names]) => [column, names.map((name) => headings.indexOf(headingOf(name))).find((place) => place >= 0)]);
  return new Map(places.filter(([, place]) => place !== undefined));
}

// The table is in the reading, and under the row, in which most of the wanted headings stand.
function tableIn(text) {
  let best = null;
  for (const grid of DELIMITERS.map((delimiter) => gridOf(text, delimiter))) {
    grid.slice(0, HEADER_WITHIN).forEach(({ line, cells }, start) => {
      const places = placesIn(cells ?? []);
      if (!best || places.size > best.places.size) best = { line, places, header: cells ?? [], rows: grid.slice(start + 1) };
    });
  }
  const missing = FORMAT.required.filter((column) => !best?.places.has(column)).map((column) => `'${FORMAT.columns[column][0]}'`);
  if (missing.length) throw new UnreadableFile(`no column ${missing.join(", ")}. Import a CSV that a review page exported`);
  for (const name of [...best.places.values()].map((place) => best.header[place])) {
    if (best.header.filter((other) => headingOf(other) === headingOf(name)).length > 1) throw new UnreadableFile(`line ${best.line}: two columns are called '${name}'`);
  }
  return best;
}

function entryIn({ line, cells }, { header, places }) {
  const fault = (problem) => new UnreadableFile(`line ${line}: ${problem}`);
  if (!cells) throw fault("a quotation mark is not closed, or stands undoubled inside a quoted cell");
  if (cells.slice(header.length).some((cell) => cell.trim())) throw fault("more cells than headings; put quotation marks round a cell that holds the separator");
  if (cells.join() === header.join()) return null;
  const text = (column) => tidy(unguarded(cells[places.get(column)]));
  const word = (column) => text(column).normalize("NFKC").toLowerCase();
  const listed = (column) => text(column).split(/\s+/).filter(Boolean);
  const bare = (fingerprint) => fingerprint.toLowerCase().replace(/^fp_/, "");

  const version = FORMAT.blank.includes(word("version")) ? 0 : Math.trunc(word("version").replace(",", "."));
  if (Number.isNaN(version)) throw fault(`version is '${word("version")}', which is not a number`);
  if (version > report.decisions_version) throw fault(`written in format version ${version}, and this page reads up to ${report.decisions_version}. Upgrade benchmark-auditor to open it`);
  const broken = FORMAT.yes.includes(word("broken")) || (FORMAT.no.includes(word("broken")) ? false : null);
  if (broken === null && !FORMAT.blank.includes(word("broken"))) throw fault(`broken is '${word("broken")}'; write yes or no`);
  if (!text("fingerprint")) {
    if (broken === null && !text("repairs_accepted") && !text("repairs_rejected")) return null;
    throw fault("no task_fingerprint, so the decision could not lapse when its task changes");
  }
  const known = [...places.values()];
  const extra = header.map((name, place) => [unguarded(name), unguarded(cells[place])]).filter(([name, cell], place) => name && cell && !known.includes(place));
  return entryFrom({
    task_id: text("task_id"), fingerprint: bare(text("fingerprint")), rater: text("rater"), broken, reason: text("reason"),
    findings: text("findings") ? listed("findings").map(bare) : null,
    repairs_accepted: listed("repairs_accepted").map(bare), repairs_rejected: listed("repairs_rejected").map(bare),
    decided_at: text("decided_at"), replaces: listed("replaces"), extra: Object.fromEntries(extra),
  });
}

function entriesIn(bytes, encoding) {
  const found = tableIn(decoded(bytes, encoding));
  const entries = found.rows.map((row) => entryIn(row, found)).filter(Boolean);
  if (!entries.length) throw new UnreadableFile("it holds no decisions");
  return entries;
}
