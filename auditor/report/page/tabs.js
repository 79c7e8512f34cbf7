// The tabs about the runs and the judges, and the parts that they share with the Policy tab.

function headline(text, details = [], tone = "plain") {
  return h("section.card.headline", { "data-tone": tone }, h("h2", {}, text), details.filter(Boolean).map((line) => h("p", {}, line)));
}

function termList(names) {
  return h("div.terms", {}, [...new Set(names)].filter((name) => report.terms[name]).map((name) => h("p", {}, h("dfn", {}, name), " ", report.terms[name])));
}

function explainedCard(title, content, names) {
  return h("section.card.stack.listing", {}, h("h2", {}, title), content, names.length > 0 && termList(names));
}

// On a narrow window each row is stacked, and its cells carry their columns' names.
function stackingTable(rows) {
  const names = Object.keys(rows[0]);
  const words = (value) => (typeof value === "number" && !Number.isInteger(value) ? figure(value) : value instanceof Node ? value : String(value ?? "n/a"));
  return h("div.scroll", {}, h("table.prose", {},
    h("thead", {}, h("tr", {}, names.map((name) => h("th", {}, name)))),
    h("tbody", {}, rows.map((row) => h("tr", {}, names.map((name) => h("td", { "data-column": name }, words(row[name]))))))));
}

function runsView() {
  const { answer, details, tables, lists } = report.runs;
  return [
    headline(answer, details),
    tables.map(({ title, rows, terms }) => explainedCard(title, stackingTable(rows), terms)),
    lists.map(({ title, ids, terms }) => explainedCard(`${title} (${ids.length.toLocaleString("en")})`, taskLinks(ids), terms)),
  ];
}

function judgesCard() {
  const metrics = ["fit", "policy", "complexity", "coverage", "clarity"].filter((metric) => Object.values(report.by_judge).some((scores) => metric in scores));
  const cell = (judge, metric) => {
    const score = report.by_judge[judge][metric];
    if (score == null) return null;
    const basis = h("small.muted.basis", {}, `on ${count(report.assessed[judge][metric], "task")}`);
    return h("span", {}, metric === "coverage" ? percent(score) : figure(score), qualifier(metric, judge), " ", basis);
  };
  const rows = Object.keys(report.by_judge).map((judge) => ({ judge, ...Object.fromEntries(metrics.map((metric) => [metric, cell(judge, metric)])) }));
  const names = ["judge", report.judges.some((judge) => judge !== "local") && "fit", "fit (traced only)", ...metrics.filter((metric) => metric !== "fit"), "estimate", "n/a"];
  return explainedCard("Each judge's own figures, which cannot be compared with another's", stackingTable(rows), names);
}

function panelCard() {
  const { agreement, split } = report.panel;
  const shares = Object.fromEntries(Object.entries(agreement).map(([name, share]) => [name, percent(share)]));
  const splits = split.length > 0 && [h("b", {}, `It splits on ${count(split.length, "task")}`), taskLinks(split)];
  return explainedCard("Share of tasks on which the panel agrees", [stackingTable([shares]), splits], ["agreement"]);
}

function aboutView() {
  const models = report.judges.filter((judge) => judge !== "local");
  const judged = models.length ? `Judged by code and by ${models.join(", ")}.` : "Judged by code alone: no model read the tasks.";
  const aboutSet = report.findings.length ? `${count(report.findings.length, "finding")} about the set as a whole, below.` : "No finding is about the set as a whole.";
  return [headline(judged, [aboutSet]), judgesCard(), report.panel && panelCard(), report.findings.map((finding) => findingCard(finding, true))];
}
