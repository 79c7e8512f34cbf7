// The Policy tab: which items the tasks exercise, and which they leave out.

const POLICY_PAGE = 60;
const policyState = { words: "", kind: "all", most: POLICY_PAGE };
const { counted: countedTasks, tasks: allTasks } = report.policy_view;
const isPartlyCounted = countedTasks < allTasks;

function policyKinds() {
  const { coverage_k: k, rule_pack: pack } = report.policy;
  const few = k === 2 ? "1 task" : `1 ${k === 3 ? "or" : "to"} ${k - 1} tasks`;
  const byTasks = {
    gap: { title: isPartlyCounted ? "No counted task" : "No task", holds: (item) => !item.tasks },
    ...(k > 1 && { thin: { title: `Only ${few}`, holds: (item) => item.tasks > 0 && item.tasks < k } }),
    covered: { title: "Covered", holds: (item) => item.tasks >= k },
  };
  return {
    all: { title: "All", holds: () => true },
    ...(countedTasks > 0 && byTasks),
    ...(pack && { unruled: { title: "No rule", holds: (item) => !item.rules.length } }),
  };
}

function policyHeadline(kinds) {
  const { items, coverage_k: k } = report.policy;
  if (!countedTasks) return headline(`Coverage of the ${count(items.length, "policy item")} was not assessed.`, [], "undecided");
  const number = (kind) => items.filter(kind.holds).length.toLocaleString("en");
  const lacking = [kinds.gap, kinds.thin].filter(Boolean).map((kind) => `Items with ${kind.title.toLowerCase()}: ${number(kind)}.`);
  return headline(`${number(kinds.covered)} of ${count(items.length, "policy item")} are covered by ${count(k, "task")} or more${qualifier("coverage")}.`, [
    lacking.join(" "),
    isPartlyCounted && `Only ${countedTasks.toLocaleString("en")} of the benchmark's ${count(allTasks, "task")} were counted. The others may exercise more items.`,
  ], isPartlyCounted ? "undecided" : "plain");
}

// The HTML comes from a renderer that escapes the policy's own.
function renderedItem(place) {
  return Object.assign(h("div.markdown"), { innerHTML: report.policy_view.html[place] });
}

function itemTasks(item) {
  if (item.tasks) return h("a", { href: `#item=${encodeURIComponent(item.id)}` }, (item.estimated_tasks ? "~" : "") + count(item.tasks, "task"));
  if (!countedTasks) return "n/a";
  return isPartlyCounted ? h("span.muted", {}, `0 of ${countedTasks.toLocaleString("en")} counted`) : h("b.error", {}, "no task");
}

function itemRow(item, place, most) {
  const { coverage_k: k, rule_pack: pack, by_document: isDocument } = report.policy;
  const kind = item.tasks >= k ? "" : item.tasks ? ".thin" : isPartlyCounted ? "" : ".gap";
  const shade = item.tasks < k ? 3 : 6 + (16 * Math.log(1 + item.tasks)) / Math.log(1 + most);
  const text = isDocument ? h("details", {}, h("summary", {}, item.section || item.id), renderedItem(place)) : renderedItem(place);
  const rules = pack && h("div.muted", { title: item.rules.join(", ") }, item.rules.length ? count(item.rules.length, "rule") : "no rule");
  return h(`div.rule${kind}`, { style: `--shade:${shade}%`, title: item.id }, text, h("div", {}, itemTasks(item), rules));
}

function itemRows(found) {
  const most = report.policy.items.reduce((a, item) => Math.max(a, item.tasks), 1);
  return found.map(([place, item], row) => {
    const startsSection = !report.policy.by_document && item.section !== found[row - 1]?.[1].section;
    return [startsSection && h("h3", {}, item.section || "General"), itemRow(item, place, most)];
  });
}

function policyList(kinds) {
  const { items } = report.policy;
  const [rows, tally] = [h("div", { id: "policy-items" }), h("span.muted", { id: "policy-tally", role: "status" })];
  const change = (choice) => { Object.assign(policyState, { most: POLICY_PAGE }, choice); draw(); };
  const search = h("input", { id: "policy-search", type: "search", placeholder: "Search the policy", "aria-label": "Search the policy",
    value: policyState.words, input: () => change({ words: search.value }) });
  const buttons = Object.entries(kinds).map(([kind, { title, holds }]) =>
    h("button", { "data-kind": kind, click: () => change({ kind }) }, `${title} `, h("span.muted", {}, `(${items.filter(holds).length.toLocaleString("en")})`)));

  function draw() {
    const words = policyState.words.toLowerCase().split(/\s+/).filter(Boolean);
    const found = [...items.entries()].filter(([, item]) => {
      const text = [item.id, item.section, item.text, ...item.rules].join(" ").toLowerCase();
      return kinds[policyState.kind].holds(item) && words.every((word) => text.includes(word));
    });
    const more = found.length > policyState.most && h("button.rest", { click: () => change({ most: Infinity }) }, `Show all ${count(found.length, "item")}`);
    rows.replaceChildren(...h("div", {}, itemRows(found.slice(0, policyState.most)), more).children);
    tally.textContent = `${found.length.toLocaleString("en")} of ${count(items.length, "item")}`;
    for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.kind === policyState.kind);
  }
  draw();
  return h("section.card.stack", {}, h("div.row", {}, search, buttons, tally), rows);
}

function complexityCard() {
  const tasks = new Map();
  for (const { scores } of report.tasks) {
    if (scores.complexity != null) tasks.set(Math.round(scores.complexity), (tasks.get(Math.round(scores.complexity)) ?? 0) + 1);
  }
  const [tallest, fewest] = [Math.max(...tasks.values()), Math.min(...tasks.keys())];
  const bars = Array.from({ length: Math.max(...tasks.keys()) - fewest + 1 }, (_, place) => {
    const [items, number] = [fewest + place, tasks.get(fewest + place) ?? 0];
    return h("div", { title: `${count(number, "task")} with ${count(items, "item")}` },
      h("span.muted", {}, number ? String(number) : ""), h("i", { style: `height:${(90 * number) / tallest}px` }), String(items));
  });
  return explainedCard(`Tasks by complexity${qualifier("complexity")}`, h("div.bars", {}, bars), ["complexity"]);
}

function policyView() {
  if (!report.policy.items.length) return [headline("This benchmark has no policy.")];
  const kinds = policyKinds();
  const summary = policyHeadline(kinds);
  summary.append(termList(["item", "coverage", qualifier("coverage") && "estimate", report.policy.rule_pack && "rule"]));
  return [summary, policyList(kinds), countedTasks > 0 && complexityCard()];
}
