// One task: its findings, and beneath them the text and records with the evidence marked.

const policyItems = new Map(report.policy.items.map((item) => [item.id, item]));
const LINKS_IN_SIGHT = 40;
const GRADED = {
  DB: "the final records", ACTION: "the calls", COMMUNICATE: "words that must be said",
  NL_ASSERTION: "statements that a model checks", ENV_ASSERTION: "assertions on the final state", FINAL_ANSWER: "the final reply",
};

// The first few items, and the rest one click away.
function folding(items, most, noun, draw) {
  const rest = items.slice(most);
  return [items.slice(0, most).map(draw), rest.length > 0 && h("details", {}, h("summary.muted", {}, count(rest.length, `more ${noun}`)), rest.map(draw))];
}

function taskLinks(ids) {
  const links = (some) => some.map((id, place) => [place ? ", " : "", h("a", { href: linkTo(id) }, id)]);
  const rest = ids.slice(LINKS_IN_SIGHT);
  return h("div", {}, links(ids.slice(0, LINKS_IN_SIGHT)), rest.length > 0 && h("details.names", {}, h("summary", {}, count(rest.length, "more task")), links(rest)));
}

function aloneHint(task) {
  const id = /^[\w./-]+$/.test(task.id) ? task.id : `'${task.id.replaceAll("'", "'\\''")}'`;
  return ["For a page with them all, repeat this audit with ", h("code", {}, `--task ${id}`), " and another ", h("code", {}, "--out"), "."];
}

function expandable(text, whole) {
  const shown = h("span", {}, text);
  const toggle = h("button.more", { "aria-expanded": "false", click: () => {
    const isWhole = toggle.ariaExpanded === "false";
    [toggle.ariaExpanded, shown.textContent, toggle.textContent] = isWhole ? ["true", whole, "Show less"] : ["false", text, "Show all"];
  } }, "Show all");
  return [shown, toggle];
}

function findingCard(finding, open, task = null) {
  const witnesses = [finding.witness, ...finding.confirmed_by].join(", ");
  const evidence = finding.evidence.map(({ source, at, text, whole }) => [
    source,
    [at && source !== "policy" && h("span.muted", {}, `${at}: `), whole ? expandable(text, whole) : source === "policy" ? unstarred(text) : text],
  ]);
  if (finding.tasks.length) {
    evidence.push(["see also", taskLinks(finding.tasks)]);
  }
  const effect = { "fails-correct": "a correct agent can fail", "passes-wrong": "a wrong agent can pass", none: "no effect on the score" }[finding.effect];
  return h("details.card.finding", { "data-severity": finding.severity, open },
    h("summary", {},
      h("span.row", {}, h(`b.${finding.severity}`, {}, finding.severity), h("code", {}, finding.check),
        h("small.muted.push", {}, `${finding.refuted ? "refuted by the grader" : effect} · found by ${witnesses}${finding.rebutted ? " · rebutted" : ""}`)),
      finding.message),
    terms(finding.refuted ? evidence : [...evidence, ["fix", withCode(finding.advice)]]),
    finding.tried && comparisonView(finding, task));
}

function recordTree(value, path, isCited) {
  return Object.entries(value).map(([key, child]) => {
    const at = Array.isArray(value) ? `${path}[${key}]` : `${path}.${key}`;
    const nested = child !== null && typeof child === "object" && Object.values(child).length > 0;
    const inline = nested && Object.values(child).every((inner) => inner === null || typeof inner !== "object");
    const label = h("span.muted", {}, `${key}: `);
    const marked = isCited(at, child) ? ".cited" : "";
    if (!nested) return h("div", {}, h(`span${marked}`, {}, label, typeof child === "string" ? child : JSON.stringify(child)));
    if (!inline) return h(`div${marked}`, {}, label, h("div.tree", {}, recordTree(child, at, isCited)));
    const cells = Object.entries(child).map(([name, inner], place) => [
      place ? ", " : "",
      h(`span${isCited(Array.isArray(child) ? `${at}[${name}]` : `${at}.${name}`, inner) ? ".cited" : ""}`, {},
        !Array.isArray(child) && h("span.muted", {}, `${name} `), String(inner)),
    ]);
    return h(`div${marked}`, {}, label, cells);
  });
}

function recordsPane(task, citations) {
  const places = new Set(citations.map(({ at }) => at));
  // A model quotes records without their path, so its ids and amounts are marked wherever they stand.
  const quoted = new Set(citations.filter(({ at }) => !at).flatMap(({ text }) => text.match(/[\w#.-]*\d[\w-]*/g) ?? []));
  const isCited = (at, value) => places.has(at) || (String(value).length > 3 && quoted.has(String(value)));
  const records = task.records.map(shared).map(([at, data, actedOn]) => {
    const tree = h("div.tree", {}, recordTree(data, at, isCited));
    const cited = places.has(at) || tree.querySelector(".cited") !== null;
    const title = places.has(at) ? h("mark", {}, at) : at || "settings";
    return [cited, h("details.mono", { open: cited || actedOn }, h("summary", {}, title), tree)];
  });
  const more = task.left_out > 0 && h("p.muted", {}, `${count(task.left_out, "more record")} not shown. `, aloneHint(task));
  return card("Records", records.length ? records.sort((a, b) => b[0] - a[0]).map(([, element]) => element) : h("p.muted", {}, "None."), more);
}

function policyPane(task, citations) {
  const quotes = citations.map(({ text }) => text);
  const cited = citations.flatMap(({ at }) => at.split(", "));
  const items = [...new Set([...cited, ...shared(task.items)])].map((id) => policyItems.get(id)).filter(Boolean);
  const itemView = (item) => {
    const text = highlighted(tight(unstarred(item.text).replace(/^#+ /gm, "")), quotes);
    if (!report.policy.by_document) return h("p.item", {}, item.section && h("small.muted", {}, `${item.section}\n`), text);
    return h("details.item", { open: cited.includes(item.id) || text.length > 1 }, h("summary", {}, item.section || item.id), text);
  };
  const shown = items.map(itemView);
  return card("Policy items", h("div.stack", {}, shown.length ? shown : h("p.muted", {}, "None bears on this task.")));
}

function outcomeLine(label, text, citations) {
  if (citations.some(({ at }) => at === label)) return h("mark", {}, text);
  // A model's quote has no place, but may hold the labels that it was shown: "say 3: 44".
  const pieces = citations.filter(({ at }) => !at).flatMap((citation) => citation.text.split(/(?=\b(?:action|assertion|say|statement) \d+:)/));
  const here = pieces.map((piece) => piece.replace(`${label}:`, "")).filter((piece) => !/^\w+ \d+:/.test(piece));
  return highlighted(text, here);
}

// The same complaint about several calls is one card, with the evidence of each.
function folded(findings) {
  const cards = new Map();
  for (const finding of findings) {
    const key = `${finding.severity} ${finding.check} ${finding.message}`;
    const first = cards.get(key);
    cards.set(key, first ? { ...first, tried: first.tried ?? finding.tried, evidence: [...first.evidence, ...finding.evidence] } : finding);
  }
  return [...cards.values()];
}

// A function's schema is long, so only its name shows.
function scenarioPart(part, text, quotes) {
  if (!/^function \d+$/.test(part)) return highlighted(tight(unstarred(text)), quotes);
  const [name, ...rest] = text.split(": ");
  const schema = highlighted(rest.join(": "), quotes);
  return h("details", { open: schema.length > 1 }, h("summary.mono", {}, name), schema);
}

function gapsLine(task) {
  const gaps = Object.entries(task.not_assessed);
  const metrics = (reason) => gaps.filter(([, own]) => own === reason).map(([metric]) => metric).join(" and ");
  const lines = [...new Set(gaps.map(([, reason]) => reason))].map((reason) => `${metrics(reason)} not assessed: ${reason}.`);
  return lines.length > 0 && h("p.muted", {}, lines.map((line) => line[0].toUpperCase() + line.slice(1)).join(" "));
}

function outcomePane(task, outcome) {
  const graded = task.graded.map((part) => (GRADED[part] ? `${GRADED[part]} (${part})` : part)).join(", ") || "nothing";
  return card("Expected outcome", h("div.stack", {}, h("p.muted", {}, `Graded: ${graded}.`), outcome.length ? terms(outcome, ".mono") : h("p.muted", {}, "Nothing is expected.")));
}

function referencePane(task, citations) {
  const rows = task.reference.map(shared);
  const cut = rows.filter(([, text]) => /…( \([\d,]+ characters\))?$/.test(text)).length;
  return card("Tools and reference · not graded", h("div.stack", {},
    terms(rows.map(([label, text]) => [label, outcomeLine(label, text, citations)]), ".mono"),
    cut > 0 && report.tasks.length > 1 && h("p.muted", {}, `The end of ${count(cut, "long text")} is not shown. `, aloneHint(task))));
}

function taskBody(task) {
  const findings = task.findings.map(shared);
  const [shown, notes] = [findings.filter((f) => f.severity !== "note"), findings.filter((f) => f.severity === "note")];
  const from = (source) => shown.flatMap((finding) => finding.evidence).filter((citation) => citation.source === source);
  const quotes = (source) => from(source).map(({ text }) => text);
  const scenario = task.scenario.map(shared).map(([part, text]) => [part.replaceAll("_", " "), scenarioPart(part, text, quotes("scenario"))]);
  const outcome = task.outcome.map(shared).map(([label, text]) => [label, outcomeLine(label, text, from("outcome"))]);
  return [
    gapsLine(task),
    // Only the gravest shows its evidence at first, so that the task itself stays in sight.
    shown.length ? folded(shown).map((finding, place) => findingCard(finding, place === 0, task)) : h("p.muted", {}, task.assessed === false ? "Its outcome was not assessed." : "No errors or warnings."),
    notes.length > 0 && h("details", {}, h("summary.muted", {}, count(notes.length, "note")), h("div.stack", {}, notes.map((note) => findingCard(note, false, task)))),
    repairsView(task),
    h("div.panes", {}, card("Scenario", h("div.stacked", {}, terms(scenario))), outcomePane(task, outcome)),
    task.runs && runsCard(task),
    !task.reference && (report.policy.items.length > 0 || task.records.length + task.left_out > 0) && h("div.panes", {}, policyPane(task, from("policy")), recordsPane(task, from("db"))),
    task.reference && referencePane(task, from("reference")),
    task.changes && card("What it changes, by replay", h("p.mono.item", {}, task.changes.join("\n") || "Nothing.")),
    task.reasoning && card("The judges' reasoning", terms(Object.entries(task.reasoning))),
  ];
}
