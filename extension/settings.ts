/** The settings panel. Its rows come from the worker, which builds them from the declarations. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { reason } from "./errors.ts";
import { say } from "./host.ts";
import { type Item, List } from "./list.ts";
import { askAlone, type Prompt, prompt, type Question } from "./questions.ts";
import { type Ask, fitted, frame, hints, type Notice } from "./screens.ts";

interface Row extends Question {
  key: string;
  shown: string;
  state: "default" | "set" | "wrong";
}

interface Saved {
  rows: Row[];
  notice: Notice;
}

const TITLE = "Web settings";
const TONES = { default: "muted", set: "success", wrong: "error" } as const;

const item = ({ key, label, shown, help, state }: Row): Item => ({
  id: key,
  label,
  tail: shown,
  help: key.includes(".") ? `${key}: ${help}` : help,
  tone: TONES[state],
});

/** The new rows in the old order, so that nothing moves under the cursor. */
function inPlace(before: Row[], after: Row[]): Row[] {
  const place = new Map(before.map((row, index) => [row.key, index]));
  return [...after].sort((a, b) => (place.get(a.key) ?? -1) - (place.get(b.key) ?? -1));
}

export async function openSettings(ctx: ExtensionContext, ask: Ask, changed: () => void): Promise<void> {
  let rows = await ask<Row[]>("settings");
  if (ctx.mode !== "tui") return withDialogs(ctx, ask, rows);
  await ctx.ui.custom<void>((tui, theme, keys, close) => {
    const list = new List(theme, rows.map(item), "label");
    let notice: Notice | undefined;
    let open: { label: string; prompt: Prompt } | undefined;
    /** While the worker is busy with a change, keys wait here: they may be meant for its next question. */
    let held: string[] | undefined;
    /** Set while a change takes long enough to report its progress. */
    let cancel: (() => void) | undefined;

    let storing = false;

    const handleInput = (data: string) => {
      if (open) return open.prompt.handleInput(data);
      if (cancel) return keys.matches(data, "tui.select.cancel") ? cancel() : undefined;
      if (held) return void held.push(data);
      notice = undefined;
      list.handleInput(data);
    };
    const release = () => {
      const typed = held ?? [];
      held = undefined;
      typed.forEach(handleInput);
      tui.requestRender();
    };

    const question = (asked: Question) =>
      new Promise<string | undefined>((resolve) => {
        const done = (answer?: string) => {
          open = undefined;
          if (answer !== undefined || storing) held ??= [];
          resolve(answer);
        };
        open = { label: asked.label, prompt: prompt(asked, theme, done) };
        release();
      });

    const store = async (key: string, value: string) => {
      const stop = new AbortController();
      storing = true;
      const progress = ({ text }: { text: string }) => {
        cancel = () => stop.abort();
        notice = { text: `${text} (escape to cancel)`, tone: "muted" };
        tui.requestRender();
      };
      try {
        const options = { signal: stop.signal, handlers: { question, progress } };
        const saved = await ask<Saved>("set", { key, value }, options);
        rows = inPlace(rows, saved.rows);
        notice = saved.notice;
        list.update(rows.map(item));
        changed();
      } catch (error) {
        notice = { text: reason(error), tone: "error" };
      }
      cancel = undefined;
      storing = false;
      release();
    };

    list.onSelect = async ({ id }) => {
      const row = rows.find(({ key }) => key === id) as Row;
      if (row.kind === "switch") held = [];
      const value = row.kind === "switch" ? (row.shown === "on" ? "off" : "on") : await question(row);
      if (value !== undefined) await store(id, value);
    };
    list.onCancel = () => close();

    return {
      render: (width) =>
        fitted(tui, (listRows) =>
          open
            ? frame(theme, width, open.label, open.prompt.render(width, listRows))
            : frame(
                theme,
                width,
                TITLE,
                [
                  ...list.render(width, listRows),
                  ...hints(theme, width, "enter to change", "escape to close"),
                ],
                notice,
              ),
        ),
      handleInput,
      invalidate() {},
    };
  });
}

/** RPC clients can show pi's standard dialogs, and nothing else. */
async function withDialogs(ctx: ExtensionContext, ask: Ask, first: Row[]): Promise<void> {
  let rows = first;
  for (;;) {
    const labels = rows.map((row) => `${row.label}: ${row.shown}`);
    const row = rows[labels.indexOf((await ctx.ui.select(TITLE, labels)) ?? "")];
    if (!row) return;
    const value = await askAlone(ctx, row);
    if (value === undefined) continue;
    const saved = await ask<Saved>("set", { key: row.key, value });
    rows = inPlace(rows, saved.rows);
    say(ctx, saved.notice.text);
  }
}
