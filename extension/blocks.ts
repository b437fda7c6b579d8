/** Web text as a person reads it. Python says which parts are Markdown; the rest stays text. */

import { getMarkdownTheme, type Theme } from "@earendil-works/pi-coding-agent";
import { getCapabilities, hyperlink, Markdown, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { plain } from "./text.ts";

export type Block = [kind: "markdown" | "text" | "note" | "link", text: string, url: string];

export function drawBlocks(blocks: Block[], theme: Theme, width: number): string[] {
  const wrapped = (text: string, paint: (line: string) => string) =>
    text ? wrapTextWithAnsi(plain(text), width).map(paint) : [];

  const draw = ([kind, text, url]: Block): readonly string[] => {
    if (kind === "markdown") {
      const options = { preserveOrderedListMarkers: true };
      try {
        return new Markdown(plain(text), 0, 0, getMarkdownTheme(), undefined, options).render(width);
      } catch {
        // Nesting can overflow the parser's stack, and an error while drawing would end pi.
      }
    }
    if (kind !== "link") return wrapped(text, (line) => theme.fg(kind === "note" ? "muted" : "text", line));
    const clickable = getCapabilities().hyperlinks && /^https?:\S+$/.test(url);
    const link = (line: string) => (clickable ? hyperlink(line, plain(url)) : line);
    return [
      ...wrapped(text, (line) => link(theme.bold(line))),
      ...wrapped(url, (line) => link(theme.fg("mdLink", line))),
    ];
  };

  return blocks.flatMap((block, index) => {
    const [kind, before] = [block[0], blocks[index - 1]?.[0]];
    const belongsAbove = !before || before === "note" || (before === "link" && kind !== "markdown");
    return [...(belongsAbove && !(kind === "link" && index) ? [] : [""]), ...draw(block)];
  });
}
