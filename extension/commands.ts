/** `/web`: the screens are drawn here, and every other word is the worker's to answer. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { reason } from "./errors.ts";
import { type Core, say } from "./host.ts";
import type { Waiting } from "./loader.ts";
import { askAlone, type Question } from "./questions.ts";
import { ANSWER, type Answer } from "./render.ts";
import type { Ask } from "./screens.ts";
import { openSettings } from "./settings.ts";
import { browseSources } from "./sources.ts";
import { plain } from "./text.ts";
import type { Tools } from "./tools.ts";
import type { Handlers } from "./worker.ts";

export async function runCommand(
  line: string,
  waiting: Waiting,
  ctx: ExtensionContext,
  pi: ExtensionAPI,
  core: Core,
  tools: Tools,
): Promise<void> {
  // Only the first word is kept: a key may follow it.
  const word = (line.split(/\s/)[0] ?? "").toLowerCase();
  // One notice replaces the last, whereas an entry stays. Neither reaches the model.
  const print = (text: string) =>
    ctx.mode === "tui" ? pi.appendEntry<Answer>(ANSWER, { word, text }) : say(ctx, plain(text));

  let cancelled = false;
  const ask: Ask = async <T>(method: string, params?: object, options?: object) => {
    if (options) return core.request<T>(ctx, method, params, options);
    const handlers: Handlers = {
      progress: ({ text }: { text: string }) =>
        ctx.mode === "tui" ? waiting.show(text) : tools.showStatus(ctx, { text, tone: "dim" }),
      question: (question: Question) => {
        const typed = waiting.hide();
        return askAlone(ctx, question.kind === "secret" ? { ...question, draft: typed } : question);
      },
      confirm: ({ title, text }: { title: string; text: string }) => {
        if (!ctx.hasUI) return null;
        waiting.hide();
        print(text);
        return ctx.ui.confirm(title, "");
      },
    };
    try {
      return await core.request<T>(ctx, method, params, { handlers, signal: waiting.signal });
    } finally {
      cancelled = waiting.signal.aborted;
      const typed = waiting.end();
      if (typed && word !== "set" && (cancelled || method === "command")) ctx.ui.pasteToEditor(typed);
      void tools.refreshStatus(ctx);
    }
  };

  // An answer is padded by a column on each side.
  const width = ctx.mode === "tui" ? process.stdout.columns - 2 : 0;
  try {
    if (line === "" && ctx.hasUI) await openSettings(ctx, ask, () => void tools.sync(ctx));
    else if (line.toLowerCase() === "sources" && ctx.mode === "tui") await browseSources(ctx, ask, print);
    else print(await ask<string>("command", { line, width }));
  } catch (error) {
    if (tools.ended) return;
    if (cancelled) return say(ctx, core.worker.running ? "Cancelled." : "Cancelled. The set-up goes on.");
    say(ctx, plain(reason(error)), "error");
    tools.showFailure(ctx);
    if (!core.worker.running) return;
  }
  await tools.sync(ctx);
  await tools.refreshStatus(ctx);
}
