/** How a tool call and its result look in the transcript. */

import { stripVTControlCharacters } from "node:util";
import type { Theme, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Definition } from "./declarations.ts";

/** The collapsed view, which Python writes. */
export interface Details {
  summary?: string[];
}

interface Clock {
  started?: number;
  tick?: NodeJS.Timeout;
}

const COLLAPSED_LINES = 6;

/** Text from a page or a model, with nothing left that could drive the terminal. */
export const plain = (text: string) =>
  stripVTControlCharacters(text)
    .replaceAll("\t", "    ")
    .replace(/(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "");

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
      if (isPartial) return lines(() => [theme.fg("muted", oneLine(text))]);
      const summary = (result.details as Details | undefined)?.summary?.map(oneLine);
      const colour = context.isError ? "error" : "toolOutput";
      return lines((width) => {
        const wrapped = () => wrapTextWithAnsi(text.trimEnd(), width);
        const whole = expanded || context.isError;
        const body = whole ? wrapped() : (summary ?? wrapped().slice(0, COLLAPSED_LINES));
        const footer = [
          ...(context.durationMs === undefined
            ? []
            : [theme.fg("muted", `Took ${seconds(context.durationMs)}`)]),
          ...(whole ? [] : [context.keyHint("app.tools.expand", "to expand")]),
        ];
        return [...body.map((line) => theme.fg(colour, line)), footer.join(theme.fg("muted", " · "))];
      });
    },
  };
}
