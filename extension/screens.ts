/** The parts that the screens share. */

import type { Theme } from "@earendil-works/pi-coding-agent";
import { type TUI, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { plain } from "./text.ts";
import type { CallOptions } from "./worker.ts";

/** Without `options`, a loader shows the wait and the worker's questions are dialogs of their own. */
export type Ask = <T>(method: string, params?: object, options?: CallOptions) => Promise<T>;

export interface Notice {
  text: string;
  tone: "muted" | "success" | "warning" | "error";
}

export const LIST_ROWS = 10;
const ROOMY_LIST_ROWS = 5;
/** pi's footer with the status bar, and the line of the transcript that it always keeps. */
const PI_ROWS = 4;
/** What the activity panel takes while it is open. */
export const above = { rows: 0 };

/** pi cuts the foot off a screen that is too tall, so its list gives way, and then its blank lines. */
export function fitted(tui: TUI, draw: (listRows: number) => string[]): string[] {
  for (let rows = LIST_ROWS; ; rows--) {
    const lines = draw(rows).filter((line) => line || rows >= ROOMY_LIST_ROWS);
    if (rows === 1 || lines.length <= tui.terminal.rows - PI_ROWS - above.rows) return lines;
  }
}

/** `body` between two rules, under a title, with an optional notice at the foot. */
export function frame(theme: Theme, width: number, title: string, body: readonly string[], notice?: Notice) {
  const rule = theme.fg("border", "─".repeat(Math.max(1, width)));
  const foot = notice ? paragraph(theme, width, notice) : [];
  return [rule, `  ${theme.bold(plain(title))}`, "", ...body, ...foot, rule].map((line) =>
    truncateToWidth(line, width, "…"),
  );
}

export const paragraph = (theme: Theme, width: number, { text, tone }: Notice) =>
  wrapTextWithAnsi(plain(text), Math.max(1, width - 4)).map((line) => `  ${theme.fg(tone, line)}`);

/** What the keys do, on as many lines as it takes. */
export function hints(theme: Theme, width: number, ...all: string[]): string[] {
  const rows: string[] = [];
  for (const hint of all.filter(Boolean)) {
    const joined = `${rows.at(-1)} · ${hint}`;
    if (rows.length && visibleWidth(joined) <= width - 2) rows[rows.length - 1] = joined;
    else rows.push(hint);
  }
  return ["", ...rows.map((row) => theme.fg("dim", `  ${row}`))];
}
