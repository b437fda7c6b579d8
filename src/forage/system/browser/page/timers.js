// The page's timers, kept where they can be run early: waiting for them would be a fixed sleep.

// Shorter ones have run by themselves before the page is called quiet.
const SHORTEST_SKIPPED = 30;
const ownTimers = new Map();

function startTimer(repeats, handler, wait, ...args) {
  const delay = Math.max(0, wait | 0);
  const timer = { delay, number: ++state.timersMade };
  const arm = () => {
    timer.due = clock() + delay;
    timer.handle = native.setTimeout(timer.run, delay);
  };
  timer.run = () => {
    native.clearTimeout(timer.handle);
    if (repeats) arm();
    else stopTimer(timer.number);
    if (typeof handler === "function") handler.apply(window, args);
    else window.eval(String(handler));
  };
  arm();
  ownTimers.set(timer.number, timer);
  state.timers.add(timer);
  return timer.number;
}

function stopTimer(number) {
  const timer = ownTimers.get(Number(number));
  if (!timer) return;
  native.clearTimeout(timer.handle);
  ownTimers.delete(timer.number);
  state.timers.delete(timer);
}

window.setTimeout = (...args) => startTimer(false, args[0], args[1], ...args.slice(2));
window.setInterval = (...args) => startTimer(true, args[0], args[1], ...args.slice(2));
window.clearTimeout = window.clearInterval = stopTimer;
// A debouncer checks the time when its timer fires, and waits again if too little has passed.
Date.now = clock;
const sinceStart = performance.now.bind(performance);
performance.now = () => sinceStart() + state.skipped;

let lastAction = { timersMade: 0, skipped: 0 };

/** From here on, only the timers that the page sets in answer are run early. */
function noteAction() {
  lastAction = { timersMade: state.timersMade, skipped: state.skipped };
}

const hasShortTimer = () =>
  [...state.timers].some(({ delay, number }) => delay < SHORTEST_SKIPPED && number > lastAction.timersMade);

/** Runs the next timer, if it is due within `horizon` ms of skipped time. Gives the news after it, or null. */
async function skipAhead(horizon) {
  let next = null;
  for (const timer of state.timers) {
    const counts = timer.delay >= SHORTEST_SKIPPED && timer.number > lastAction.timersMade;
    if (counts && (!next || timer.due < next.due)) next = timer;
  }
  const leap = next && Math.max(0, next.due - clock());
  if (!next || state.skipped + leap > lastAction.skipped + horizon) return null;
  state.skipped += leap;
  try {
    next.run();
  } catch (error) {
    reportError(error);
  }
  await nextTask();
  return state.news;
}
