// The policy as a document, shaded by how many tasks exercise each item.

function complexityBars() {
  const tasks = new Map();
  for (const { scores } of report.tasks) {
    if (scores.complexity != null) tasks.set(Math.round(scores.complexity), (tasks.get(Math.round(scores.complexity)) ?? 0) + 1);
  }
  if (!tasks.size) return h("p.muted", {}, "Complexity was not assessed.");
  const tallest = Math.max(...tasks.values());
  const bars = Array.from({ length: Math.max(...tasks.keys()) + 1 }, (_, items) => {
    const number = tasks.get(items) ?? 0;
    return h("div", { title: `${count(number, "task")} with ${count(items, "item")}` },
      h("span.muted", {}, number ? String(number) : ""), h("i", { style: `height:${(90 * number) / tallest}px` }), String(items));
  });
  return h("div.bars", {}, bars);
}

function policyView() {
  const { items, coverage_k: k, rule_pack: pack, unexercised } = report.policy;
  if (!items.length) return [h("p.muted", {}, "This benchmark has no policy.")];
  const most = items.reduce((a, item) => Math.max(a, item.tasks), 1);
  const gaps = new Set(unexercised);
  const sections = [];
  for (const item of items) {
    if (sections.at(-1)?.title !== item.section) sections.push({ title: item.section, rows: [] });
    const shade = item.tasks < k ? 3 : 8 + (24 * Math.log(1 + item.tasks)) / Math.log(1 + most);
    const tasks = item.tasks
      ? h("a", { href: `#item=${encodeURIComponent(item.id)}` }, (item.estimated_tasks ? "~" : "") + count(item.tasks, "task"))
      : gaps.has(item.id) ? h("b.error", {}, "no task") : "n/a";
    sections.at(-1).rows.push(h(`div.rule${gaps.has(item.id) ? ".gap" : ""}`, { style: `--shade:${shade}%`, title: item.id },
      h("p.item", {}, tight(unstarred(item.text))), h("p", {}, tasks, pack && h("div.muted", {}, item.rules.length ? count(item.rules.length, "rule") : "no rule"))));
  }
  const legend = `${count(items.length, "item")}; a deeper shade means more tasks. An item is covered from ${count(k, "task")} up. ${unexercised.length} bear on none.`
    + (qualifier("coverage") && " A count with ~ is an estimate from matched words, which can also miss a task.");
  return [
    card(`Complexity${qualifier("complexity")}: tasks by the number of items that decide them`, complexityBars()),
    h("p.muted", {}, legend),
    sections.map(({ title, rows }) => card(title || "General", rows)),
  ];
}
