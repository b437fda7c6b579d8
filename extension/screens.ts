/** The parts that the settings panel and the sources browser share. */

import type { Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { plain } from "./render.ts";

export type Ask = <T>(method: string, params?: object) => Promise<T>;

export interface Notice {
  text: string;
  tone: "muted" | "success" | "warning" | "error";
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
