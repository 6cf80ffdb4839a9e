// A reader's progress, kept in the browser: one record for each exercise. The format is described
// in docs/reference/contributing.md, and later editions must go on reading it.
window.bookProgress = (() => {
  const PREFIX = "dropout-book/progress/1/";
  const unsaved = new Map(); // what the browser would not store, which lasts as long as the page
  const watchers = [];

  // Storage may be blocked, full, or hold anything at all.
  function orElse(fallback, action) {
    try {
      return action() ?? fallback;
    } catch {
      return fallback;
    }
  }

  const isText = (value) => typeof value === "string";
  const isPart = ({ label, typed, outcome }) =>
    isText(label) && isText(outcome) && typed.every(isText);
  const isAttempt = ({ question, key, parts }) =>
    isText(question) && isText(key) && parts.every(isPart);

  function read(number) {
    const stored = () => JSON.parse(unsaved.get(number) ?? localStorage.getItem(PREFIX + number));
    const { attempts, shown, ticked, time } = orElse({}, stored);
    return {
      attempts: orElse([], () => attempts.filter((each) => orElse(false, () => isAttempt(each)))),
      shown: Number.isInteger(shown) ? shown : -1,
      ticked: ticked === true,
      time: Number.isFinite(time) ? time : 0,
    };
  }

  // The record is read again first, so that whatever another tab has added stays in it.
  function update(number, change) {
    const record = read(number);
    change(record);
    const text = JSON.stringify({ ...record, time: Date.now() });
    try {
      localStorage.setItem(PREFIX + number, text);
      unsaved.delete(number);
    } catch {
      unsaved.set(number, text);
    }
    for (const watcher of watchers) watcher();
  }

  // Each tab stays with its own version of a question. A new tab opens the latest from any.
  function shown(number) {
    const { attempts, shown: latest } = read(number);
    const own = orElse(latest, () => sessionStorage.getItem(PREFIX + number));
    return attempts[Number(own)] ?? attempts[latest];
  }

  function setShown(number, record, attempt) {
    record.shown = record.attempts.indexOf(attempt);
    orElse(null, () => sessionStorage.setItem(PREFIX + number, record.shown));
  }

  const hasAnswers = ({ parts }) => parts.some(({ typed }) => typed.some((text) => text.trim()));

  // An exercise needs right "answers" to any one version, or a "tick", or both.
  function state(number, needs) {
    const { attempts, ticked } = read(number);
    const done = { answers: attempts.some(({ solved }) => solved === true), tick: ticked };
    if (needs.split(" ").every((need) => done[need])) return "solved";
    return done.answers || ticked || attempts.some(hasAnswers) ? "started" : "";
  }

  const keysIn = (storage) =>
    orElse([], () => Object.keys(window[storage]).filter((key) => key.startsWith(PREFIX)));

  function clear() {
    for (const storage of ["localStorage", "sessionStorage"]) {
      for (const key of keysIn(storage)) window[storage].removeItem(key);
    }
    for (const watcher of watchers) watcher();
  }

  // Call a function now, and whenever a record may have changed: here, in another tab, or while
  // this page was waiting in the history.
  function watch(watcher) {
    watchers.push(watcher);
    addEventListener("storage", ({ key }) => (key ?? PREFIX).startsWith(PREFIX) && watcher());
    addEventListener("pageshow", ({ persisted }) => persisted && watcher());
    watcher();
  }

  const isEmpty = () => keysIn("localStorage").length === 0;
  const isBlocked = () => orElse(true, () => !localStorage);
  const isSaved = (number) => !unsaved.has(number);

  const queries = { hasAnswers, state, isEmpty, isBlocked, isSaved };
  return { read, update, shown, setShown, clear, watch, ...queries };
})();
