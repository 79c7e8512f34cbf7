// What the agents did on a task, and their conversations.

const SPEAKERS = { assistant: "Agent", user: "User", tool: "Tool" };
const MARKS = { model: "Deciding turn, by a model's reading", "only-reply": "Deciding turn", "breaks-rule": "Breaks a rule", "unexpected-write": "First unexpected write" };
const BLAMED = { agent: "the agent's fault", user: "the simulated user's fault", task: "the task's fault", grader: "the grader's fault" };
const TURNS_BEFORE = 3;
const TURNS_AFTER = 1;
const SHORT_RESULT = 160;
const SHORT_MESSAGE = 600;

const callLines = (lines) => lines.map((line) => h("p.hanging", {}, line));

// A message ends with its question, so the start is what is folded.
function foldedText(role, text) {
  const fold = (title, hidden) => h("details.item", {}, h("summary.muted", {}, title), hidden);
  if (role === "tool") return h("div.mono.item", {}, text.length > SHORT_RESULT ? fold(`Result, ${count(text.length, "character")}`, text) : text);
  const start = text.length > SHORT_MESSAGE ? text.indexOf(" ", text.length - SHORT_MESSAGE / 2) + 1 : 0;
  return [start > 0 && fold(`Its first ${count(start, "character")}`, text.slice(0, start)), h("p.item", {}, text.slice(start))];
}

function turnView(conversation, [role, text, calls], number) {
  const isMarked = conversation.marked.includes(number);
  const said = isMarked && conversation.basis === "model" ? highlighted(text, [conversation.cause.quote]) : text;
  return h(`div.turn${isMarked ? ".deciding" : ""}`, { "data-role": role },
    h("span.muted", {}, `${number} ${SPEAKERS[role] ?? role}`),
    h("div", {},
      isMarked && h("b.badge", {}, MARKS[conversation.basis]),
      isMarked ? h("p.item", {}, said) : foldedText(role, text),
      calls.map((call) => h("p.item.mono.call", {}, call))));
}

// The turns round the mark show, or else the last ones. The others are one click away.
function turnsView(conversation) {
  const turns = conversation.turns.map((place, index) => turnView(conversation, shared(place), index + 1));
  const [first, last] = [conversation.marked[0] ?? turns.length, conversation.marked.at(-1) ?? turns.length];
  const [start, end] = [Math.max(0, first - 1 - TURNS_BEFORE), last + TURNS_AFTER];
  const tucked = (some, when) => some.length > 0 && h("details", {}, h("summary.muted", {}, count(some.length, `${when} turn`)), some);
  return h("div.turns", {}, tucked(turns.slice(0, start), "earlier"), turns.slice(start, end), tucked(turns.slice(end), "later"));
}

function causeText(cause) {
  const quote = `\nTurn ${cause.turn}${cause.verified ? "" : " (unverified: the quote is not there)"}: “${cause.quote}”`;
  return [cause.explanation, h("span.muted", {}, quote), cause.guideline && `\nGuideline: ${cause.guideline}`];
}

function conversationView(conversation, open) {
  const { run, trial, passed, cause, marked } = conversation;
  return h("details.conversation", { open },
    h("summary", {}, h(passed ? "b.good" : "b.error", {}, passed ? "Passed" : conversation.cut_short ? "Cut short" : "Failed"), ` ${run}, trial ${trial} `,
      h("span.muted", {}, `· ${count(conversation.turns.length, "turn")}${marked.length ? ` · see turn ${marked.join(", ")}` : ""}`)),
    h("div.stack", {},
      h("p", {}, conversation.note, cause && ` A model finds it ${BLAMED[cause.cause]}${cause.verified ? "" : ", but its quote is not in the conversation"}.`),
      conversation.difference.length > 0 && terms([["Its writes", callLines(conversation.difference)]], ".mono"),
      turnsView(conversation)));
}

function tallied(names) {
  return [...new Set(names)].map((name) => {
    const times = names.filter((other) => other === name).length;
    return times > 1 ? `${name} ×${times}` : name;
  }).join(", ");
}

function runsCard(task) {
  const { runs, conversations = [] } = task;
  const instead = (runs.instead ?? []).map((camp) => [tallied(camp.runs), camp.difference.length ? callLines(camp.difference) : "The expected writes."]);
  const causes = (runs.causes ?? []).map((cause) => [`${cause.run}: ${BLAMED[cause.cause]}`, causeText(cause)]);
  const hidden = (runs.recorded ?? 0) - conversations.length;
  const title = `Agents: ${runs.passes} of ${count(runs.trials, "trial")} pass${runs.sorted_as ? ` · ${runs.sorted_as}` : ""}`;
  return card(title, h("div.stack", {},
    instead.length > 0 && [h("b", {}, "What they did instead"), terms(instead, ".mono")],
    causes.length > 0 && [h("b", {}, "Why they failed"), terms(causes)],
    runs.careful_passes != null && h("p.muted", {}, `The model that read the failures guesses that ${runs.careful_passes} of 10 careful agents would pass. No finding rests on that.`),
    conversations.length > 0 && [h("b", {}, "Conversations"), conversations.map((one, place) => conversationView(one, place === 0 && !one.passed))],
    hidden > 0 && h("p.muted", {}, `${count(hidden, conversations.length ? "more conversation" : "conversation")} not in this page. `, aloneHint(task)),
    runs.trials > 0 && !runs.recorded && h("p.muted", {}, "These runs record no conversations.")));
}
