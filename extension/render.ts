/** How a tool call and its result look in the transcript. */

import type { Theme, ThemeColor, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { type Block, drawBlocks } from "./blocks.ts";
import type { Definition } from "./declarations.ts";
import { plain } from "./text.ts";

/** `text` is cut to leave room for `tail`, or with a `tone` wrapped. `reason` is wrapped below it. */
interface Row {
  text: string;
  tail?: string;
  tone?: ThemeColor;
  reason?: string;
}

/** The collapsed view and the expanded one, which Python writes. Older sessions hold rows of plain text. */
export interface Details {
  summary?: (Row | string)[];
  view?: Block[];
}

/** What a `/web` command printed, kept in the session as an entry of this type. */
export const ANSWER = "forage-answer";
export interface Answer {
  word: string;
  text: string;
}

interface Clock {
  started?: number;
  tick?: NodeJS.Timeout;
}

const COLLAPSED_LINES = 6;
const SHORTEST_TITLE = 8;
/** A failure is thrown, and so has no view. Its last sentence may spell a call for the model. */
const CALL = /(?<=\. )[^.\n]*: [\w-]+\(\{.*\}\)$/gm;

/** Draws lines that never exceed the width, which pi treats as a fatal error. */
export function lines(draw: (width: number) => string[]): Component {
  let drawn: { width: number; lines: string[] } | undefined;
  return {
    render(width) {
      if (drawn?.width !== width) {
        drawn = { width, lines: draw(Math.max(1, width)).map((line) => truncateToWidth(line, width, "…")) };
      }
      return drawn.lines;
    },
    invalidate() {
      drawn = undefined;
    },
  };
}

const oneLine = (value: unknown) =>
  plain(
    Array.isArray(value)
      ? value.join(", ")
      : typeof value === "string"
        ? value
        : (JSON.stringify(value) ?? ""),
  )
    .replace(/\s+/g, " ")
    .trim();

const seconds = (ms: number) => `${(ms / 1000).toFixed(1)}s`;

const wrapped = (text: string, tone: ThemeColor, theme: Theme, width: number) =>
  wrapTextWithAnsi(text.trimEnd(), Math.max(1, width)).map((line) => theme.fg(tone, line));

/** pi's own cut resets every style, the background of the tool's box too. */
const cut = (text: string, width: number) => plain(truncateToWidth(oneLine(text), width, "…"));

function drawRow(row: Row | string, theme: Theme, width: number): string[] {
  const { text, tail, tone, reason }: Row = typeof row === "string" ? { text: row } : row;
  if (tone) return wrapped(oneLine(text), tone, theme, width);
  const below = (part: string, colour: ThemeColor) =>
    wrapped(oneLine(part), colour, theme, width - 2).map((line) => `  ${line}`);
  if (reason) return [theme.fg("warning", cut(text, width)), ...below(reason, "warning")];
  const kept = tail ? ` · ${oneLine(tail)}` : "";
  const room = width - visibleWidth(kept);
  if (tail && room < SHORTEST_TITLE)
    return [theme.fg("toolOutput", cut(text, width)), ...below(tail, "muted")];
  return [theme.fg("toolOutput", cut(text, room)) + theme.fg("muted", kept)];
}

/** The first argument in the schema's order is the call's subject; the rest follow with their names. */
function title(definition: Definition, args: unknown, theme: Theme): string {
  const order = Object.keys((definition.parameters as { properties: object }).properties);
  const rank = (name: string) => (order.includes(name) ? order.indexOf(name) : order.length);
  const [subject, ...rest] = Object.entries(args ?? {})
    .filter(([, value]) => value !== null && value !== "")
    .sort(([a], [b]) => rank(a) - rank(b));
  return [
    theme.fg("toolTitle", theme.bold(definition.label)),
    ...(subject ? [theme.fg("accent", oneLine(subject[1]))] : []),
    ...rest.map(([name, value]) => theme.fg("muted", `${oneLine(name)}: ${oneLine(value)}`)),
  ].join("  ");
}

export function renderers(definition: Definition): ToolRenderers {
  return {
    renderCall(args, theme, context) {
      const clock: Clock = context.state;
      const running = context.executionStarted && context.isPartial;
      clearTimeout(clock.tick);
      if (running) {
        clock.started ??= Date.now();
        clock.tick = setTimeout(context.invalidate, 500).unref();
      }
      const elapsed = running
        ? [theme.fg("muted", `Elapsed ${seconds(Date.now() - (clock.started ?? 0))}`)]
        : [];
      const heading = title(definition, args, theme);
      return lines((width) => [
        ...(context.expanded ? wrapTextWithAnsi(heading, width) : [heading]),
        ...elapsed,
      ]);
    },

    renderResult(result, { expanded, isPartial }, theme, context) {
      const text = plain(result.content.map((block) => (block.type === "text" ? block.text : "")).join("\n"));
      if (isPartial) return lines((width) => wrapped(oneLine(text), "muted", theme, width));
      const { summary, view } = (result.details ?? {}) as Details;
      const whole = expanded || context.isError;
      const body = (width: number) => {
        if (context.isError) return wrapped(text.replace(CALL, ""), "error", theme, width);
        if (expanded && view) return drawBlocks(view, theme, width);
        if (!expanded && summary) return summary.flatMap((row) => drawRow(row, theme, width));
        return wrapped(text, "toolOutput", theme, width).slice(0, expanded ? undefined : COLLAPSED_LINES);
      };
      const footer = [
        ...(context.durationMs === undefined
          ? []
          : [theme.fg("muted", `Took ${seconds(context.durationMs)}`)]),
        ...(whole ? [] : [context.keyHint("app.tools.expand", "to expand")]),
      ];
      return lines((width) => [...body(width), footer.join(theme.fg("muted", " · "))]);
    },
  };
}

export const drawAnswer = ({ word, text }: Answer, theme: Theme) =>
  lines((width) =>
    [theme.fg("accent", `/web ${oneLine(word)}`), ...wrapped(plain(text), "text", theme, width - 1)].map(
      (line) => ` ${line}`,
    ),
  );
