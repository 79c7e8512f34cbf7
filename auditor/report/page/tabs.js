// The tabs about the runs and the judges.

function runsView() {
  return Object.entries(report.runs).map(([title, rows]) => card(title, table(rows)));
}

function aboutView() {
  const judges = Object.entries(report.by_judge).map(([judge, scores]) => ({
    judge,
    ...Object.fromEntries(["fit", "policy", "complexity", "coverage", "clarity"].map((metric) => [
      metric, scores[metric] == null ? null : `${figure(scores[metric])} (${count(report.assessed[judge][metric], "task")})${qualifier(metric, judge)}`,
    ])),
  }));
  const panel = report.panel && card("Share of tasks on which the panel agrees", table([report.panel.agreement]),
    report.panel.split.length > 0 && h("p", {}, "It splits on: ", taskLinks(report.panel.split, Infinity)));
  return [card("Each judge's own figures; they are different measurements", table(judges)), panel, report.findings.map((finding) => findingCard(finding, true))];
}
