/** Asking for one value: a setting's, or whatever the worker needs to know before it writes. */

import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { Input } from "@earendil-works/pi-tui";
import { List } from "./list.ts";
import { fitted, frame, hints, paragraph } from "./screens.ts";

export interface Question {
  label: string;
  help: string;
  kind: "switch" | "choice" | "text" | "secret";
  /** What the editor opens with. */
  draft: string;
  hint: string;
  choices: { value: string; description: string }[];
}

export interface Prompt {
  render(width: number, listRows: number): string[];
  handleInput(data: string): void;
}

type Done = (value?: string) => void;

function chooser({ choices, draft }: Question, theme: Theme, done: Done): Prompt {
  const items = choices.map(({ value, description }) => ({ id: value, label: value, tail: description }));
  const list = new List(theme, items, "label", draft);
  list.onSelect = (item) => done(item.id);
  list.onCancel = done;
  return {
    render: (width, listRows) => [
      ...list.render(width, listRows),
      ...hints(theme, width, "enter to choose", "escape to cancel"),
    ],
    handleInput: (data) => list.handleInput(data),
  };
}

/** pi has no masked input, so a secret is typed into an Input that is never drawn. */
function editor({ kind, draft, hint }: Question, theme: Theme, done: Done): Prompt {
  const input = new Input();
  input.focused = true;
  // As a paste, which leaves the cursor at the end.
  input.handleInput(`\x1b[200~${draft}\x1b[201~`);
  input.onSubmit = done;
  input.onEscape = done;
  const field = (width: number) =>
    kind === "secret" ? [`> ${"*".repeat(Math.min(input.getValue().length, width))}`] : input.render(width);
  return {
    render: (width) => [
      ...field(Math.max(4, width - 4)).map((line) => `  ${line}`),
      ...hints(theme, width, "enter to save", ...hint.split(" · "), "escape to cancel"),
    ],
    handleInput: (data) => input.handleInput(data),
  };
}

/** `done` gets nothing after Escape. The question's label is left to the frame. */
export function prompt(question: Question, theme: Theme, done: Done): Prompt {
  const inner = (question.choices.length ? chooser : editor)(question, theme, done);
  return {
    render: (width, listRows) => [
      ...paragraph(theme, width, { text: question.help, tone: "muted" }),
      "",
      ...inner.render(width, listRows),
    ],
    handleInput: inner.handleInput,
  };
}

export async function askAlone(ctx: ExtensionContext, question: Question): Promise<string | undefined> {
  const { label, help, kind, choices } = question;
  if (ctx.mode === "tui") {
    return ctx.ui.custom<string | undefined>((tui, theme, _keys, done) => {
      const { render, handleInput } = prompt(question, theme, done);
      return {
        render: (width) => fitted(tui, (rows) => frame(theme, width, label, render(width, rows))),
        handleInput,
        invalidate() {},
      };
    });
  }
  if (!ctx.hasUI) return undefined;
  // RPC clients can show pi's standard dialogs, and nothing else.
  const values = choices.map((choice) => choice.value);
  if (values.length) return ctx.ui.select(`${label}\n${help}`, values);
  return ctx.ui.input(kind === "secret" ? `${label} (shown as you type; $VARIABLE also works)` : label, help);
}
