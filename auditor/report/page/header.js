// The page's verdict, the figures with their scales, and the tabs.

const BANNERS_IN_SIGHT = 3;
const views = { tasks: "Tasks", policy: "Policy", ...(Object.keys(report.runs).length && { runs: "Runs" }), about: "Judges and the set" };
const tabs = Object.fromEntries(Object.entries(views).map(([name, title]) => [name, h("a", { href: `#${name}` }, title)]));

// The local judge's fit is no verdict on the outcome, and some of its counts rest on matched words.
const headlineJudge = report.judges.find((judge) => judge !== "local") ?? "local";
function qualifier(metric, judge = headlineJudge, estimates = report.estimates[judge]) {
  if (metric === "fit" && judge === "local") return " (traced only)";
  return estimates?.includes(metric) ? " (estimate)" : "";
}
const metricName = (metric) => metric + qualifier(metric);

function repairsLink() {
  const repaired = report.tasks.filter((task) => task.repairs).length;
  return repaired > 0 && h("a", { id: "repaired", href: "#tasks&decision=has+a+repair" }, `Repairs for ${count(repaired, "task")}`);
}

function pageVerdict() {
  const { tasks: total, flagged, errors, warnings } = report.summary;
  const unassessed = report.scope?.unassessed ?? 0;
  const isPartial = unassessed > 0 || report.incomplete.length > 0 || report.gaps.length > 0;
  const found = `${count(errors, "error")}, ${count(warnings, "warning")}`;
  const rest = unassessed > 0 && unassessed < total ? `; the outcome of ${count(unassessed, "task")} was not assessed` : "";
  let [tone, words] = [errors || warnings || isPartial ? "warning" : "good", `No task is flagged${isPartial ? ", but not everything was checked" : ""}`];
  if (flagged) [tone, words] = ["error", `${flagged.toLocaleString("en")} of ${count(total, "task")} ${flagged === 1 ? "is" : "are"} flagged as likely broken`];
  else if (unassessed === total) words = "No task's outcome was assessed";
  return [h(`h1.${tone}`, { id: "verdict" }, words), h("span", {}, found + rest), repairsLink()];
}

function headerFigures() {
  const { metrics, summary } = report;
  const figures = [
    ["fit", metrics.fit, figure(metrics.fit), "of 10"],
    ["policy", metrics.policy, figure(metrics.policy), "of 10"],
    ["complexity", metrics.complexity, figure(metrics.complexity, 1), "policy items a task"],
    ["coverage", metrics.coverage, percent(metrics.coverage), "of the policy"],
    ["flagged", summary.flagged, summary.flagged.toLocaleString("en"), `of ${count(summary.tasks, "task")}`],
    ["pass by doing nothing", summary.do_nothing, percent(summary.do_nothing), "of the tasks"],
  ];
  return h("div", { id: "figures" }, figures.map(([metric, value, shown, scale]) => {
    const unassessed = summary.not_assessed[metric];
    const meaning = [
      report.terms[metricName(metric)] ?? report.terms[metric],
      qualifier(metric) === " (estimate)" && report.terms.estimate,
      value == null && `n/a: ${report.terms["n/a"]}`,
    ].filter(Boolean).join(" ");
    return h("details", {},
      h("summary", { title: meaning },
        h("b", {}, shown), value != null && h("small.muted", {}, scale),
        h("span.term", {}, metricName(metric)), unassessed > 0 && h("small.muted", {}, `not assessed on ${count(unassessed, "task")}`)),
      h("p", {}, meaning));
  }));
}

function banners(label, texts) {
  const all = texts.map((text) => h("p.banner", {}, `${label}: ${text}`));
  const rest = all.slice(BANNERS_IN_SIGHT);
  return [all.slice(0, BANNERS_IN_SIGHT), rest.length > 0 && h("details.stack", {}, h("summary.error", {}, `${label}: ${rest.length} more`), rest)];
}

function pageHeader(controls) {
  const models = report.judges.filter((judge) => judge !== "local");
  const rules = report.policy.rule_pack ? `rules: ${report.policy.rule_pack}` : "no rule pack";
  return h("header.stack", {},
    h("div.row", {}, pageVerdict()),
    report.gate_verdict && h("p", { id: "gate" }, h("span.muted", {}, "The gate, when this page was made: "), report.gate_verdict),
    headerFigures(),
    banners("Incomplete", report.incomplete),
    banners("Not checked", report.gaps),
    h("p.muted", { id: "scope" }, h("b", {}, report.source), ` · judged by ${models.join(", ") || "local code"} · ${rules}. `, report.scope_lines.join(" "), " ",
      report.next_lines.map((line) => h("span.next", {}, line))),
    h("nav.row", {}, Object.values(tabs), controls));
}
