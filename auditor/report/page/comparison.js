// A counterexample beside the expected outcome: the calls, the words, the final records and the grades.

const MOST_SAME_ROWS = 2;

function callCell(call, number) {
  const parts = call.arguments.map(([name, value, differs], place) => [place ? ", " : "", h(differs ? "mark" : "span", {}, `${name}=${value}`)]);
  const where = [number && `action ${number}`, call.turn && `turn ${call.turn}`, call.by_user && "by the user"].filter(Boolean).join(", ");
  return h("span.mono", {}, h("b", {}, call.name), "(", parts, ")", where && h("span.muted", {}, ` · ${where}`));
}

function pair(expected, attempt, kind = "") {
  return h(`div.pair${kind}`, {}, h("div", { "data-side": "Expected" }, expected), h("div", { "data-side": "Counterexample" }, attempt));
}

function isSameCall({ expected, made }) {
  return expected && made && expected.turn === made.turn && ![...expected.arguments, ...made.arguments].some(([, , differs]) => differs);
}

function callRows(rows) {
  const absent = (text) => h("i.muted", {}, text);
  const drawn = (row) => isSameCall(row)
    ? pair(callCell(row.expected, row.action), absent("the same call"), ".same")
    : pair(row.expected ? callCell(row.expected, row.action) : absent("not expected"), row.made ? callCell(row.made) : absent(row.is_lookup ? "skipped: a lookup, which is not graded" : "not made"));
  if (!rows.length) return pair(absent("no call"), absent("no call"));
  // Of a long list, only the calls that could change the grade show at first.
  const isTelling = (row) => !isSameCall(row) && Boolean(row.made || !row.is_lookup);
  const rest = rows.filter((row) => !isTelling(row));
  if (rest.length <= MOST_SAME_ROWS) return rows.map(drawn);
  const same = rest.filter(isSameCall).length;
  const counts = [same > 0 && `${same} the same`, rest.length > same && `${count(rest.length - same, "lookup")} skipped`].filter(Boolean).join(", ");
  return [rows.filter(isTelling).map(drawn), h("details", {}, h("summary.muted", {}, `All ${rows.length} calls in order (${counts})`), rows.map(drawn))];
}

// `isUndeserved` where this grade is the very fault, so that a wrong agent's pass is not shown in green.
function gradeCell(words, isUndeserved = false) {
  const [verdict, ...why] = words.split(": ");
  const tone = verdict.startsWith("Passes") ? (isUndeserved ? "error" : "good") : verdict.startsWith("Fails") ? "error" : "warning";
  return [h(`b.${tone}`, {}, verdict), why.length > 0 && `: ${why.join(": ")}`];
}

function comparisonView(finding, task) {
  const tried = finding.tried;
  const isWrongAttempt = finding.effect === "passes-wrong" && !finding.refuted;
  const heading = (text) => h("p.part", {}, text);
  const quoted = (texts, none) => (texts.length ? texts.map((text) => h("p.item", {}, `“${text}”`)) : h("i.muted", {}, none));
  const claim = finding.refuted ? "The audit tried this attempt to prove the finding, and the result disproves it."
    : { "fails-correct": "This attempt serves the user too, if the finding is right, so it should pass.",
        "passes-wrong": "This attempt does not serve the user, if the finding is right, so it should fail." }[finding.effect];
  return h("div.comparison", {},
    h("p", {}, h("b", {}, "Counterexample. "), claim, tried.method && h("span.muted", {}, ` (${tried.method})`)),
    h("ul", {}, tried.difference.map((line) => h("li", {}, `It ${line}`))),
    h("div.pair.titles", {}, h("div", {}, "Expected by the task"), h("div", {}, "The counterexample")),
    heading("Grade, by the benchmark's rules"),
    pair(gradeCell(task?.expected_grade ?? "Not graded"), gradeCell(tried.grade || (tried.reward === null ? "No grade" : `Reward ${tried.reward}`), isWrongAttempt), ".grades"),
    heading("Calls"), callRows(tried.calls),
    tried.must_say.join("\n") !== tried.said.join("\n") && [heading("Words"), pair(quoted(tried.must_say, "none required"), quoted(tried.said, "says nothing"))],
    tried.end_states.length > 0 && [
      heading("Fields of the final records that differ"),
      h("div.end-states", {}, folding(tried.end_states, 5, "field", ([at, expected, attempt]) => [
        h("p.mono.muted.field", {}, at), pair(h("span.mono", {}, expected), h("mark.mono", {}, attempt))])),
    ]);
}
