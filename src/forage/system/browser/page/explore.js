// What a visitor would do to see all of a page. Each generator yields when the page must be left to settle.

const TAB_STRIP = /(?:^|[\s_-])tabs?(?:[-_]*(?:list|nav|bar|buttons|headers?|labels|menu|strip))?(?:$|[\s_])/i;
const MOST_TABS_CHOSEN = 120;
const MOST_SECTIONS_OPENED = 200;
const DEEPEST_SECTION = 4;
const MOST_SCROLL_LOADS = 30;
const MOST_SCROLL_MS = 8000;
const LONGEST_FADE_MS = 500;
let tabsChosen = 0;
let sectionsOpened = 0;
let panelsMade = 0;

function press(element) {
  noteAction();
  // Some libraries choose a tab when the button goes down, others on the click.
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
    element.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, composed: true }));
  }
}

/** Whether pressing it would do more than change what this page shows. */
function leadsAway(control) {
  const link = control.closest("a[href]") ?? control.querySelector("a[href]");
  if (link && !/^(?:#(?![/!])|javascript:|$)/.test(link.getAttribute("href"))) return true;
  return Boolean(control.form && control.type === "submit");
}

function controlledBy(control) {
  const id = control.getAttribute("aria-controls");
  return id ? control.getRootNode().getElementById?.(id) : null;
}

const isFilled = (panel) => Boolean(panel && (shadowOf(panel) || textOf(panel)) && !LOADING.test(textOf(panel)));

function elementsOf(scope, wanted) {
  const found = [];
  const visit = (element) => {
    if (element.matches(`pre, svg, ${EDITORS}`) || (element.matches(LANDMARKS) && !element.closest("main, article"))) {
      return false;
    }
    if (wanted(element) && isShown(element)) found.push(element);
  };
  if (visit(scope) !== false) eachElement(scope, visit);
  return found;
}

// Scrolling

function scrollers() {
  const scrolls = (element) =>
    element.clientHeight >= 150 &&
    element.scrollHeight > element.clientHeight + 50 &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);
  const area = (element) => element.clientWidth * element.clientHeight;
  const inner = elementsOf(document.body, scrolls).sort((a, b) => area(b) - area(a));
  return [...new Set([document.scrollingElement ?? document.documentElement, ...inner.slice(0, 3)])];
}

/** Whether it moved. A page that is too short to scroll may still load more when it hears the event. */
function scrollTo(scroller, top) {
  const before = scroller.scrollTop;
  noteAction();
  scroller.scrollTo({ top, behavior: "instant" });
  const moved = scroller.scrollTop !== before;
  if (!moved) {
    const target = scroller === document.scrollingElement ? document : scroller;
    target.dispatchEvent(new Event("scroll", { bubbles: target === document }));
  }
  return moved;
}

/** An empty element that the page watches, out of view: content is put there when it is reached. */
function awaitsItsTurn(element) {
  return (
    element.isConnected &&
    !element.closest(`a, img, video, h1, h2, h3, h4, h5, h6, ${EDITORS}`) &&
    element.textContent.trim().length < 100 &&
    element.getBoundingClientRect().top > innerHeight
  );
}

function* scrollThrough(scroller) {
  if (![...state.observed].some(awaitsItsTurn)) {
    const [edits, height] = [state.edits, scroller.scrollHeight];
    scrollTo(scroller, height);
    yield "glance";
    if (state.edits === edits && scroller.scrollHeight === height) return;
    if (scrollTo(scroller, 0)) yield "glance";
  }
  // A virtual list keeps only the rows in view.
  const dropped = new Map();
  let step = 0;
  state.onRemoval = (list, row) => {
    const text = row.nodeType === Node.ELEMENT_NODE ? textOf(row) : "";
    if (!text || LOADING.test(text) || list.closest?.(EDITORS)) return;
    if (!dropped.has(list)) dropped.set(list, { steps: new Set(), rows: new Map() });
    const { steps, rows } = dropped.get(list);
    steps.add(step);
    rows.set(text, row);
    if (steps.size > 1) lostRows.set(list, rows);
  };
  const ends = native.now() + MOST_SCROLL_MS;
  gaps.add("scroll");
  for (let loads = 0; loads < MOST_SCROLL_LOADS && native.now() < ends; step++) {
    const height = scroller.scrollHeight;
    const moved = scrollTo(scroller, scroller.scrollTop + 0.9 * scroller.clientHeight);
    const wasAtEnd = scroller.scrollTop + 2 * scroller.clientHeight >= height;
    yield "glance";
    if (scroller.scrollHeight > height && wasAtEnd) loads++;
    else if (!moved) {
      gaps.delete("scroll");
      break;
    }
  }
  state.onRemoval = null;
  for (const list of lostRows.keys()) if (list.childElementCount < 3) lostRows.delete(list);
}

// Collapsed sections

function isUnmountedSection(element) {
  if (element.localName === "details") {
    return !element.open && textOf(element) === textOf(element.querySelector("summary") ?? element);
  }
  if (!element.matches("[aria-expanded=false]:not([aria-haspopup], [role=combobox], [role=tab], input)")) {
    return false;
  }
  return Boolean(textOf(element)) && !leadsAway(element) && !isFilled(controlledBy(element));
}

/** `tried` are the sections of the levels above. */
function* openSections(scopes, tried = new Set(), depth = 0) {
  const untried = (element) => !tried.has(element) && isUnmountedSection(element);
  const sections = scopes.flatMap((scope) => elementsOf(scope, untried));
  const room = depth < DEEPEST_SECTION ? MOST_SECTIONS_OPENED - sectionsOpened : 0;
  if (sections.splice(room).length) gaps.add("tabs");
  if (!sections.length) return;
  sectionsOpened += sections.length;
  sections.forEach((section) => tried.add(section));
  const { timersMade } = state;
  for (const section of sections) {
    if (section.localName === "details") section.open = true;
    else press(section);
  }
  lastAction.timersMade = timersMade;
  yield "settle";
  // In an accordion, opening one section closes the others.
  const closed = sections.filter((section) => section.isConnected && section.ariaExpanded === "false");
  if (!closed.length) return yield* openSections(scopes, tried, depth + 1);
  const panels = new Map();
  function* keep(section) {
    const title = section.closest("h1, h2, h3, h4, h5, h6") ?? section;
    const panel = controlledBy(section) ?? title.nextElementSibling;
    if (section.ariaExpanded !== "true" || !isFilled(panel)) return;
    yield* openSections([panel], tried, depth + 1);
    panels.set(section, [title, panel, markupOf(panel)]);
  }
  for (const section of sections) yield* keep(section);
  for (const section of closed) {
    press(section);
    yield "glance";
    yield* keep(section);
  }
  for (const [title, panel, markup] of panels.values()) {
    replacements.set(title, markupOf(title) + markup);
    replacements.set(panel, "");
  }
}

// Tabs

function tabsOf(strip) {
  const marked = strip.role === "tablist" ? [...strip.querySelectorAll("[role=tab]")] : [];
  if (marked.length) return marked.filter((tab) => !tab.matches(":disabled, [aria-disabled=true]"));
  if (strip.role !== "tablist" && !TAB_STRIP.test(strip.getAttribute("class") ?? "")) return [];
  if (strip.querySelector("pre, p, [role=tablist], [role=tab]")) return [];
  const tabs = [...(strip.localName === "slot" ? strip.assignedElements() : strip.children)].filter(textOf);
  const alike = tabs.every((tab) => tab.localName === tabs[0].localName && textOf(tab).length <= 40);
  return alike ? tabs.map((tab) => tab.querySelector("button, a") ?? tab) : [];
}

function hasUnmountedPanels(strip) {
  const tabs = tabsOf(strip);
  return tabs.length > 1 && !tabs.some(leadsAway) && !tabs.every((tab) => isFilled(controlledBy(tab)));
}

/** A way to find `element` again after the page has drawn everything anew. */
function locator(element) {
  const path = [];
  const children = (parent) => [...(shadowOf(parent)?.children ?? []), ...parent.children];
  for (let at = element; parentOf(at); at = parentOf(at)) path.unshift(children(parentOf(at)).indexOf(at));
  const root = element.ownerDocument.documentElement;
  return () => (element.isConnected ? element : path.reduce((at, index) => at && children(at)[index], root));
}

/** Where a strip's panel may be: what follows the strip, or one of its wrappers, up to the next strip. */
function placesAfter(strip) {
  const places = [];
  for (let at = strip; at && at !== document.body && places.length < 4; at = parentOf(at)) {
    const place = [];
    for (let next = at.nextElementSibling; next && place.length < 12; next = next.nextElementSibling) {
      if (place.length && tabsOf(next).length > 1) break;
      const slotted = next.localName === "slot" ? next.assignedElements() : [next];
      place.push(...slotted.filter((element) => !UNREAD.has(element.localName) && isDrawn(element)));
    }
    places.push(place);
  }
  return places;
}

function drawnText(element) {
  const texts = [...drawnChildren(element)].map((node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    return node.nodeType === Node.ELEMENT_NODE && !UNREAD.has(node.localName) && isDrawn(node) ? drawnText(node) : "";
  });
  return texts.join("");
}

/** The nearest place whose text has changed, as its level and how many elements stay at its start and end. */
function changedRange(before, after) {
  const level = before.findIndex((texts, at) => after[at] && texts.join("\0") !== after[at].join("\0"));
  if (level < 0) return null;
  const [old, now] = [before[level], after[level]];
  const most = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === now[start]) start++;
  while (start + end < most && old.at(-1 - end) === now.at(-1 - end)) end++;
  return { level, start, end };
}

function* readTabs(find, depth) {
  const texts = () => placesAfter(find()).map((place) => place.map(drawnText));
  const tabs = () => (find() ? tabsOf(find()) : []);
  const labels = tabs().map(textOf);
  const isChosen = (tab) => tab.ariaSelected === "true" || tab.matches("[class*=active i], [class*=selected i]");
  const first = Math.max(0, tabs().findIndex(isChosen));
  // The one that was open comes last, which leaves the page as it was found.
  const order = [...labels.keys()].filter((index) => index !== first).concat(first);
  const before = texts();
  const panels = [];
  let range = null;
  let shown = [];
  for (const index of order) {
    if (tabs().length !== labels.length) return;
    tabsChosen++;
    const earlier = texts();
    press(tabs()[index]);
    yield "glance";
    // A script may be fading the last panel out, which must not be taken for this one.
    const isUnchanged = () => tabs().length === labels.length && !changedRange(earlier, texts());
    for (const ends = native.now() + LONGEST_FADE_MS; isUnchanged() && native.now() < ends; ) yield "glance";
    if (tabs().length !== labels.length || (isUnchanged() && !range && find().role !== "tablist")) return;
    if (isUnchanged() && index !== first && tabs()[index].ariaSelected === "false") {
      gaps.add("tabs"); // What is shown is still the last tab's.
      continue;
    }
    range ??= changedRange(before, texts());
    const inRange = () => {
      const named = controlledBy(tabs()[index]);
      if (named && !named.contains(find())) return [named];
      const place = placesAfter(find())[range?.level] ?? [];
      return range ? place.slice(range.start, place.length - range.end) : [];
    };
    yield* openSections(inRange());
    const sections = new Map(replacements);
    const nested = depth < 2 ? yield* readTabsIn(inRange(), depth + 1) : [];
    sections.forEach((markup, element) => replacements.set(element, markup));
    nested.forEach((apply) => apply());
    shown = inRange();
    panels[index] = shown.map((element) => markupOf(element)).join("");
    replacements.clear();
  }
  if (!shown.length) return;
  const ids = labels.map(() => `forage-panel-${panelsMade++}`);
  const buttons = panels.map((_, at) => `<button role="tab" aria-controls="${ids[at]}">${escaped(labels[at])}</button>`);
  const bodies = panels.map((panel, at) => {
    const markup = (panel || panels[first]).replace(/^(<[^>]*?) role="tabpanel"/, "$1");
    return `<div role="tabpanel" id="${ids[at]}">${markup}</div>`;
  });
  const [here, ...rest] = shown.map(locator);
  return () => {
    // Panels that stay in the page once they have been opened would be there twice.
    const others = [...(here()?.parentElement?.children ?? [])].filter((e) => e.role === "tabpanel" && !isDrawn(e));
    const named = tabs().map(controlledBy).filter((panel) => panel && !panel.contains(find()));
    for (const element of [find(), ...rest.map((again) => again()), ...others, ...named]) replacements.set(element, "");
    replacements.set(here(), `<div><div role="tablist">${buttons.join("")}</div>${bodies.join("")}</div>`);
  };
}

/** Gives, for each group of tabs, a function that puts all of its panels in the place of the open one. */
function* readTabsIn(scopes, depth, read = []) {
  const strips = scopes.flatMap((scope) => elementsOf(scope, hasUnmountedPanels)).map(locator);
  for (const find of strips) {
    if (tabsChosen >= MOST_TABS_CHOSEN) {
      gaps.add("tabs");
      break;
    }
    read.forEach((apply) => apply());
    let isNested = false;
    for (let at = find(); at; at = parentOf(at)) isNested ||= replacements.has(at);
    replacements.clear();
    const apply = find() && !isNested && (yield* readTabs(find, depth));
    if (apply) read.push(apply);
  }
  return read;
}

const tabGroups = [];
const sectionMarkup = new Map();

/** An API viewer has hundreds of sections to open, and is read from the file that it fetched instead. */
function showsFetchedDescription() {
  const fetched = ({ initiatorType }) => initiatorType === "fetch" || initiatorType === "xmlhttprequest";
  const viewer = document.querySelector(".swagger-ui, .redoc-wrap, .scalar-app, .sl-elements, redoc, rapi-doc");
  return viewer && performance.getEntriesByType("resource").some(fetched);
}

function* exploration() {
  if (!document.body || showsFetchedDescription()) return;
  for (const scroller of scrollers()) yield* scrollThrough(scroller);
  yield* openSections([document.body]);
  replacements.forEach((markup, element) => sectionMarkup.set(element, markup));
  yield* readTabsIn([document.body], 0, tabGroups);
}

const steps = exploration();

/** Does the next thing, and says how the page is to be waited for; null when nothing is left. */
function explore() {
  try {
    return steps.next().value ?? null;
  } catch {
    gaps.add("tabs");
    return null;
  }
}

function read(mostChars) {
  sectionMarkup.forEach((markup, element) => replacements.set(element, markup));
  tabGroups.forEach((apply) => apply());
  return snapshot(mostChars);
}

Object.defineProperty(window, "__forage", { value: { state, look, skipAhead, explore, read } });
