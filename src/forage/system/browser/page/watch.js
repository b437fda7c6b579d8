// Runs in every frame before the page's own scripts, and keeps track of what the page is still doing.
// The files of this folder are joined in one function, so they share their names.

const LOADING =
  /^\W*(?:loading|fetching|please wait|one moment|加载中|正在加载|読み込み中|загрузка|chargement|cargando|wird geladen|lädt)(?:[^.…]{0,40}(?:\.{2,3}|…))?\W*$/i;
const SPINNERS =
  "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), [class*=spinner i], [class*=skeleton i]";
const LANDMARKS = "nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo]";
const UNREAD = new Set(["script", "style", "noscript", "template", "head", "link"]);
const ENOUGH_TEXT = 400;

const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  frame: window.requestAnimationFrame.bind(window),
  idle: window.requestIdleCallback.bind(window),
  now: Date.now,
  Channel: MessageChannel,
};

function stateOfTop() {
  try {
    return top.__forage?.state;
  } catch {
    return undefined;
  }
}

const state = stateOfTop() ?? {
  news: 0, // Rises when text appears that was not there before.
  edits: 0, // Rises with any change of text.
  seen: new Set(),
  placeholders: new Set(),
  shadows: new WeakMap(),
  roots: new Set(),
  timers: new Set(),
  timersMade: 0,
  skipped: 0, // Milliseconds that the page's clock is ahead.
  askedWorkers: new Set(),
  observed: new Set(),
  onRemoval: null,
};
const clock = () => native.now() + state.skipped;

const shadowOf = (element) => element.shadowRoot ?? state.shadows.get(element);
const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
const isDrawn = (element) => isShown(element) || getComputedStyle(element).display === "contents";
const parentOf = (node) => node.parentElement ?? node.parentNode?.host ?? null;
const textOf = (node) => node.textContent.replace(/\s+/g, " ").trim();

/** The nodes that are drawn inside `element`: its shadow tree, what is slotted in, or its frame's body. */
function drawnChildren(element) {
  if (element.localName === "iframe" || element.localName === "frame") {
    const body = element.contentDocument?.body;
    return body ? body.childNodes : [];
  }
  const slotted = element.localName === "slot" ? element.assignedNodes() : [];
  return slotted.length ? slotted : (shadowOf(element) ?? element).childNodes;
}

/** Visits the elements under `root` in the order that they are drawn; `visit` returns false to skip one's inside. */
function eachElement(root, visit) {
  for (const node of drawnChildren(root)) {
    if (node.nodeType === Node.ELEMENT_NODE && !UNREAD.has(node.localName) && visit(node) !== false) {
      eachElement(node, visit);
    }
  }
}

function ownTextSize(element, enough) {
  let size = 0;
  for (const node of drawnChildren(element)) {
    if (size >= enough) break;
    if (node.nodeType === Node.TEXT_NODE) {
      const text = node.data.trim();
      if (!LOADING.test(text)) size += text.length;
    } else if (node.nodeType === Node.ELEMENT_NODE && !UNREAD.has(node.localName)) {
      if (!node.matches(LANDMARKS) && isDrawn(node)) size += ownTextSize(node, enough - size);
    }
  }
  return size;
}

function eachText(node, visit) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (!UNREAD.has(node.parentNode?.localName) && node.data.trim()) visit(node);
  } else if (!UNREAD.has(node.localName)) {
    for (let child = node.firstChild; child; child = child.nextSibling) eachText(child, visit);
  }
}

const changes = new MutationObserver((records) => {
  let growth = 0;
  const met = new Set();
  const meet = (text, counts) => {
    met.add(text);
    growth += counts;
    state.edits++;
    // Without its digits, a clock or a counter says the same thing each time.
    const words = text.data.slice(-200).replace(/\d+/g, "");
    if (!state.seen.has(words)) {
      state.seen.add(words);
      state.news++;
    }
    if (text.length < 80 && LOADING.test(text.data.trim())) state.placeholders.add(text);
  };
  for (const record of records) {
    if (record.type === "characterData") eachText(record.target, (text) => meet(text, 0));
    for (const node of record.addedNodes) {
      if (!met.has(node.parentNode)) eachText(node, (text) => meet(text, 1));
      met.add(node);
    }
    for (const node of record.removedNodes) {
      eachText(node, () => growth--);
      state.onRemoval?.(record.target, node);
    }
  }
  if (growth > 0) state.news++;
});

function watch(root) {
  state.roots.add(root);
  changes.observe(root, { childList: true, characterData: true, subtree: true });
}

/** Calls `after(object, result, ...arguments)` after each call of a method. */
function follow(prototype, name, after) {
  prototype[name] = new Proxy(prototype[name], {
    apply(method, object, args) {
      const result = Reflect.apply(method, object, args);
      after(object, result, ...args);
      return result;
    },
  });
}

watch(document);
follow(Element.prototype, "attachShadow", (host, root) => {
  state.shadows.set(host, root);
  watch(root);
});
follow(IntersectionObserver.prototype, "observe", (_, __, target) => state.observed.add(target));
follow(Worker.prototype, "postMessage", (worker) => {
  if (state.askedWorkers.has(worker)) return;
  state.askedWorkers.add(worker);
  for (const answer of ["message", "error"]) {
    worker.addEventListener(answer, () => state.askedWorkers.delete(worker), { once: true });
  }
});
follow(Worker.prototype, "terminate", (worker) => state.askedWorkers.delete(worker));

// The sandbox makes this throw, which would stop the script that sets it.
Object.defineProperty(document, "domain", { get: () => location.hostname, set() {} });
// Neither may leave the browser: a peer connection uses no request, and a link can start another program.
delete window.RTCPeerConnection;
delete window.webkitRTCPeerConnection;
window.navigation?.addEventListener("navigate", (event) => {
  if (!/^(?:https?|about|blob|data):/.test(event.destination.url)) event.preventDefault();
});

const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new native.Channel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });

/** Resolves once a frame has been drawn and the page has nothing left to compute. */
const nextRest = () =>
  new Promise((resolve) => {
    native.setTimeout(resolve, 500);
    native.frame(() => native.idle(resolve, { timeout: 300 }));
  });

function showsLoading() {
  const isSeen = (element) => {
    if (!element?.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return false;
    const { top, width, height } = element.getBoundingClientRect();
    return top < innerHeight && width > 1 && height > 1 && !element.closest(`pre, code, ${LANDMARKS}`);
  };
  for (const text of state.placeholders) {
    if (!text.isConnected || !LOADING.test(text.data.trim())) state.placeholders.delete(text);
    else if (isSeen(parentOf(text)) && !parentOf(text).closest("a, h2, h3, h4, th, td, dt, li")) return true;
  }
  const spins = (element) => isSeen(element) && (element.ariaBusy === "true" || textOf(element).length < 40);
  return [...state.roots].some((root) => [...root.querySelectorAll(SPINNERS)].some(spins));
}

/** Some content is mounted only when what it replaces has faded out. */
function finishAnimations() {
  for (const root of state.roots) {
    for (const animation of root.getAnimations()) {
      const runs = animation.playState === "running" && animation.playbackRate !== 0;
      if (runs && animation.effect?.getComputedTiming().endTime < 2000) animation.finish();
    }
  }
}

async function look() {
  finishAnimations();
  await nextRest();
  return {
    news: state.news,
    size: document.body ? ownTextSize(document.body, ENOUGH_TEXT) : 0,
    loading: showsLoading(),
    working: document.readyState !== "complete" || state.askedWorkers.size > 0,
    timer_due: hasShortTimer(),
  };
}
