/** The settings panel. Its rows come from the worker, which builds them from the declarations. */

import {
  type ExtensionContext,
  getSelectListTheme,
  getSettingsListTheme,
  type Theme,
} from "@earendil-works/pi-coding-agent";
import { type Component, Input, SelectList, type SettingItem, SettingsList } from "@earendil-works/pi-tui";
import { reason } from "./errors.ts";
import { say } from "./host.ts";
import { type Ask, frame, type Notice, paragraph } from "./screens.ts";

interface Row {
  key: string;
  label: string;
  help: string;
  kind: "switch" | "choice" | "text" | "secret";
  shown: string;
  /** What the editor opens with. */
  draft: string;
  hint: string;
  choices: { value: string; description: string }[];
}

interface Saved {
  rows: Row[];
  notice: Notice;
  /** The setting to ask for next, such as the key of the backend just chosen. */
  next?: string;
}

type Done = (value?: string) => void;

const VISIBLE_ROWS = 10;

function chooser(row: Row, theme: Theme, done: Done): Component {
  const items = row.choices.map((choice) => ({ ...choice, label: choice.value }));
  const list = new SelectList(items, VISIBLE_ROWS, getSelectListTheme(), { maxPrimaryColumnWidth: 18 });
  list.setSelectedIndex(items.findIndex((item) => item.value === row.draft));
  list.onSelect = (item) => done(item.value);
  list.onCancel = () => done();
  return {
    render: (width) => [
      `  ${theme.fg("accent", row.label)}`,
      "",
      ...list.render(width),
      "",
      theme.fg("dim", "  enter to choose · escape to cancel"),
    ],
    handleInput: (data) => list.handleInput(data),
    invalidate: () => list.invalidate(),
  };
}

/** pi has no masked input, so a secret is typed into an Input that is never drawn. */
function editor(row: Row, theme: Theme, done: Done): Component {
  const input = new Input();
  input.focused = true;
  input.setValue(row.draft);
  input.onSubmit = done;
  input.onEscape = () => done();
  const field = (width: number) =>
    row.kind === "secret"
      ? [`> ${"*".repeat(Math.min(input.getValue().length, width))}`]
      : input.render(width);
  return {
    render: (width) => [
      `  ${theme.fg("accent", row.label)}`,
      ...paragraph(theme, width, { text: row.help, tone: "muted" }),
      "",
      ...field(Math.max(4, width - 4)).map((line) => `  ${line}`),
      "",
      theme.fg("dim", `  ${["enter to save", row.hint, "escape to cancel"].filter(Boolean).join(" · ")}`),
    ],
    handleInput: (data) => input.handleInput(data),
    invalidate: () => input.invalidate(),
  };
}

function item(row: Row, theme: Theme, save: (row: Row, value: string) => void): SettingItem {
  const base = { id: row.key, label: row.label, description: row.help, currentValue: row.shown };
  if (row.kind === "switch") return { ...base, values: row.choices.map((choice) => choice.value) };
  return {
    ...base,
    // The list would display any value that it is handed, so it is handed none.
    submenu: (_current, close) => {
      const done: Done = (value) => {
        close();
        if (value !== undefined) save(row, value);
      };
      return row.kind === "choice" ? chooser(row, theme, done) : editor(row, theme, done);
    },
  };
}

export async function openSettings(
  ctx: ExtensionContext,
  ask: Ask,
  changed: () => Promise<void>,
): Promise<void> {
  let rows = await ask<Row[]>("settings");
  if (ctx.mode !== "tui") return withDialogs(ctx, ask, rows);
  await ctx.ui.custom<void>((tui, theme, _keys, close) => {
    let notice: Notice | undefined;
    let followUp: Component | undefined;
    let saving = Promise.resolve();
    let items: SettingItem[] = [];

    const store = async (key: string, value: string) => {
      try {
        const saved = await ask<Saved>("set", { key, value });
        ({ rows, notice } = saved);
        const next = rows.find((row) => row.key === saved.next);
        followUp =
          next &&
          editor(next, theme, (answer) => {
            followUp = undefined;
            if (answer) save(next, answer);
          });
        await changed();
      } catch (error) {
        notice = { text: reason(error), tone: "error" };
      }
      // In place, so that the list keeps its cursor and filter.
      for (const [index, row] of rows.entries()) Object.assign(items[index] ?? {}, item(row, theme, save));
      tui.requestRender();
    };
    const save = ({ key }: Pick<Row, "key">, value: string) => {
      saving = saving.then(() => store(key, value));
    };

    items = rows.map((row) => item(row, theme, save));
    const list = new SettingsList(
      items,
      VISIBLE_ROWS,
      getSettingsListTheme(),
      (key, value) => save({ key }, value),
      () => void saving.then(close),
      { enableSearch: true },
    );
    return {
      render: (width) => frame(theme, width, "Web settings", (followUp ?? list).render(width), notice),
      handleInput: (data) => {
        notice = undefined;
        (followUp ?? list).handleInput?.(data);
      },
      invalidate: () => list.invalidate(),
    };
  });
}

/** RPC clients can show pi's standard dialogs, and nothing else. */
async function withDialogs(ctx: ExtensionContext, ask: Ask, first: Row[]): Promise<void> {
  let rows = first;
  for (;;) {
    const labels = rows.map((row) => `${row.label}: ${row.shown}`);
    const row = rows[labels.indexOf((await ctx.ui.select("Web settings", labels)) ?? "")];
    if (!row) return;
    const choices = row.choices.map((choice) => choice.value);
    const title =
      row.kind === "secret" ? `${row.label} (shown as you type; $VARIABLE also works)` : row.label;
    const value = await (choices.length ? ctx.ui.select(title, choices) : ctx.ui.input(title, row.help));
    if (value === undefined) continue;
    const saved = await ask<Saved>("set", { key: row.key, value });
    rows = saved.rows;
    say(ctx, saved.notice.text);
  }
}
