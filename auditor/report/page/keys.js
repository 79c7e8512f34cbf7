// The keyboard. Nothing is decided unseen: not a task out of sight, not under a held key, and not by a typed word.

// Letters this close together, in milliseconds, may be one word.
const WORD_GAP = 400;
// After a word the keys stay off until a pause of this length.
const TYPING_PAUSE = 1200;

const isTaskInView = () => state.task !== null && detail.offsetParent !== null;
const shortcuts = {
  j: { run: () => step(1), repeats: true },
  n: { run: () => step(1), repeats: true },
  k: { run: () => step(-1), repeats: true },
  c: { run: () => decideOpenTask(true), needsTask: true },
  d: { run: askForReason, needsTask: true },
  u: { run: () => undoLast() },
  e: { run: exportDecisions, anywhere: true },
  "/": { run: () => focusSearch() },
};
const typing = { lastKey: -Infinity, isWord: false, restore: null };

function forgetTyping() {
  Object.assign(typing, { lastKey: -Infinity, isWord: false, restore: null });
}

// A letter that is no shortcut shows that the letters just before it were none either, as in "cancel".
function isPartOfWord(event) {
  const gap = event.timeStamp - typing.lastKey;
  if (gap > (typing.isWord ? TYPING_PAUSE : WORD_GAP)) forgetTyping();
  typing.lastKey = event.timeStamp;
  if (!typing.isWord && /\p{L}/u.test(event.key) && !Object.hasOwn(shortcuts, event.key)) {
    typing.isWord = true;
    typing.restore?.();
    showProgress("That looked like typing, so it decided nothing. Press d to type a reason, or / to search.");
  }
  return typing.isWord;
}

function restorePoint() {
  const [task, rollBack] = [state.task, decisions.checkpoint()];
  return () => {
    rollBack();
    if (task && task !== state.task) goTo(task);
  };
}

function leaveField(event) {
  const isSearch = event.target === filters.search;
  if (event.key !== "Escape" && !(event.key === "Enter" && (isSearch || event.target === nameField))) return;
  event.preventDefault();
  event.target.blur();
  if (isSearch && event.key === "Enter") openFirstMatch();
  else detail.focus({ preventScroll: true });
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.target.matches("input, select, textarea")) {
    forgetTyping();
    return leaveField(event);
  }
  if (event.key === "Escape") forgetTyping();
  if (event.ctrlKey || event.metaKey || event.altKey || event.key.length > 1) return;
  if (isPartOfWord(event) || !Object.hasOwn(shortcuts, event.key)) return;
  const { run, repeats, needsTask, anywhere } = shortcuts[event.key];
  if ((event.repeat && !repeats) || (review.hidden && !anywhere)) return;
  event.preventDefault();
  if (needsTask && !isTaskInView()) {
    // What follows `d` is a reason, and it has no field to go into.
    typing.isWord = event.key === "d";
    return showProgress("Open a task first.");
  }
  typing.restore ??= restorePoint();
  run();
});
document.addEventListener("pointerdown", forgetTyping);
addEventListener("hashchange", forgetTyping);
