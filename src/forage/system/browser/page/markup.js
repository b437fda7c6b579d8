// The page as plain HTML that needs no script, style sheet, shadow tree or frame.

const VOID = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
const DROPPED = new Set(["style", "template"]);
const INLINE = new Set("a b code em i label small span strong time".split(" "));
const BLOCK = /^(?:block|flex|grid|list-item|table-row)$/;
const DATA_SCRIPT = /^(?:application\/ld\+json|math\/)/;
const MOST_ATTRIBUTE = 20000;
const ESCAPES = { "&": "&amp;", "<": "&lt;", '"': "&quot;" };
const escaped = (text) => text.replace(/[&<"]/g, (character) => ESCAPES[character]);

const replacements = new Map(); // Elements, and the markup that is written in their place.
const lostRows = new Map(); // Lists, and the rows that they dropped while they were scrolled.
const gaps = new Set(); // What is known to be missing.

function isHidden(element, style) {
  if (style.display === "none" || style.visibility !== "visible") return true;
  if (style.fontSize === "0px" && !element.firstElementChild) return true;
  if (style.position === "absolute" && Math.min(parseFloat(style.left), parseFloat(style.top)) < -2000) {
    return element.getBoundingClientRect().right < 0;
  }
  if (style.opacity !== "0" || element.style.opacity) return false;
  return style.transitionDuration === "0s" && style.animationName === "none" && style.transform === "none";
}

/** Whether it is drawn on a line of its own. The items of a row of flexbox or grid call themselves blocks too. */
function isRow(element, style) {
  if (!BLOCK.test(style.display) || style.float !== "none" || /absolute|fixed/.test(style.position)) return false;
  const outer = getComputedStyle(parentOf(element));
  if (outer.display.endsWith("flex")) return outer.flexDirection.startsWith("column");
  return !(outer.display.endsWith("grid") && outer.gridTemplateColumns.includes(" "));
}

/** What a style sheet says of a span in a listing, in attributes that extraction knows. */
function codeMarks(span, style) {
  if (isRow(span, style)) return ' data-line=""';
  const isNumber = !span.firstElementChild && /^\s*\d+\s*$/.test(span.textContent);
  const isGutter = isNumber && style.userSelect === "none" && getComputedStyle(parentOf(span)).userSelect !== "none";
  return isGutter ? ' aria-hidden="true"' : "";
}

/** Whether only its style keeps its words from those of the element before it. */
function standsApart(element, style) {
  const before = element.previousSibling;
  if (!before || !BLOCK.test(style.display) || element.closest("code")) return false;
  if (isRow(element, style) || parseFloat(getComputedStyle(parentOf(element)).columnGap) > 1) return true;
  const other = before.nodeType === Node.ELEMENT_NODE ? getComputedStyle(before) : {};
  return [style.marginLeft, style.paddingLeft, other.marginRight, other.paddingRight].some((gap) => parseFloat(gap) > 1);
}

/** Whether only its style makes it a code listing. */
function isStyledAsCode(element, style) {
  const keepsSpaces = ({ whiteSpace }) => /^(?:pre|pre-wrap|break-spaces)$/.test(whiteSpace);
  const isLine = (child) => {
    const own = getComputedStyle(child);
    return keepsSpaces(own) && isRow(child, own) && !child.textContent.trim().includes("\n");
  };
  return (
    style.display === "block" &&
    /mono|courier|consolas|menlo|monaco/i.test(style.fontFamily) &&
    (keepsSpaces(style) || (element.childElementCount > 1 && [...element.children].every(isLine))) &&
    element.innerText.trim().includes("\n") &&
    !element.querySelector(`pre, p, h1, h2, h3, table, ${EDITORS}`)
  );
}

/** A link to a place in the current route, such as `#/guide?id=install`, as a plain anchor. */
function asAnchor(href) {
  const parts = (hash) => /^(#[/!][^?#]*)(?:(?:\?id=|#)(.*))?$/.exec(hash) ?? [];
  const [, route, anchor] = parts(href);
  return anchor && route === parts(location.hash)[1] ? `#${anchor}` : href;
}

function attributesOf(element, hidden) {
  let markup = hidden ? ' style="display:none"' : "";
  for (const { name, value } of element.attributes) {
    // An address in a frame is relative to the frame.
    const framed = element.ownerDocument !== document && (name === "href" || name === "src");
    let text = framed && value[0] !== "#" && typeof element[name] === "string" ? element[name] : value;
    if (name === "href") text = asAnchor(text);
    if (/^[\w:.-]+$/.test(name) && text.length < MOST_ATTRIBUTE) markup += ` ${name}="${escaped(text)}"`;
  }
  return markup;
}

function editorMarkup(editor) {
  const text = editorText(editor);
  if (!text) {
    if (editor.querySelector(".cm-line, .view-line, .CodeMirror-line, .ace_line")) gaps.add("editor");
    return null;
  }
  const language = /^[\w+#-]+$/.test(text.language ?? "") && !/^(?:null|(?:plain)?text)$/.test(text.language);
  return `<pre><code${language ? ` class="language-${text.language}"` : ""}>${escaped(text.code)}</code></pre>`;
}

function childrenMarkup(element, within) {
  let nodes = drawnChildren(element);
  if (lostRows.has(element)) {
    const present = new Set([...nodes].map(textOf));
    const lost = [...lostRows.get(element)].filter(([text]) => !present.has(text));
    nodes = [...lost.map(([, row]) => row), ...nodes];
  }
  let markup = "";
  for (const node of nodes) markup += markupOf(node, within);
  return markup;
}

/** `within` says whether an ancestor is `hidden`, `code` or `unstyled` (styles mean nothing there). */
function markupOf(node, within = {}) {
  if (node.nodeType === Node.TEXT_NODE) return escaped(node.data);
  if (node.nodeType !== Node.ELEMENT_NODE || DROPPED.has(node.localName)) return "";
  if (replacements.has(node)) return replacements.get(node);
  let tag = node.localName;
  if (tag === "slot") return childrenMarkup(node, within);
  if (tag === "noscript") {
    // Its text is not shown, but a wall is known by where it links to.
    const links = [...node.textContent.matchAll(/href="([^"<>]*)"/g)].map(([, to]) => `<a href="${to}"></a>`);
    return `<noscript>${links.join("")}</noscript>`;
  }
  if (tag === "script") {
    const data = DATA_SCRIPT.test(node.type) ? node.text.replace(/<\/(?=script)/gi, "<\\/") : "";
    return `<script${attributesOf(node, false)}>${data}</script>`;
  }
  if (tag === "head" || tag === "svg" || tag === "math" || !node.isConnected) within = { ...within, unstyled: true };
  const style = within.unstyled ? null : getComputedStyle(node);
  const hidden = style && !within.hidden && isHidden(node, style);
  if (hidden) within = { ...within, hidden };
  const isStyled = style && !within.hidden;
  const marks = isStyled && within.code && tag === "span" ? codeMarks(node, style) : "";
  const attributes = marks + attributesOf(node, hidden);
  if (VOID.has(tag)) return `<${tag}${attributes}>`;
  const listing = isStyled && node.matches(EDITORS) && editorMarkup(node);
  if (listing) return listing;

  if (tag === "frameset") tag = node === document.body ? "body" : "div";
  else if (tag === "iframe" || tag === "frame") tag = node.contentDocument?.body?.firstChild ? "div" : "iframe";
  else if (style && !within.code && tag !== "body" && isStyledAsCode(node, style)) tag = "pre";
  if (tag === "pre") within = { ...within, code: true };
  let inside = tag === "textarea" ? escaped(node.value) : childrenMarkup(node, within);
  // The parser drops a newline that opens either.
  if (tag === "pre" || tag === "textarea") inside = `\n${inside}`;
  else if (tag.includes("-") && !within.code && /^(?:block|flex|grid)$/.test(style?.display)) {
    inside = `<div>${inside}</div>`;
  }
  const space = isStyled && !within.code && INLINE.has(tag) && standsApart(node, style) ? " " : "";
  return `${space}<${tag}${attributes}>${inside}</${tag}>`;
}

function snapshot(mostChars) {
  const html = `<!doctype html>${markupOf(document.documentElement)}`;
  return { url: location.href, html: html.length > mostChars ? null : html.toWellFormed(), gaps: [...gaps] };
}
