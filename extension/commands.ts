/** `/web`: the two screens are drawn here, and every other word is the worker's to answer. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { reason } from "./errors.ts";
import { type Core, say } from "./host.ts";
import { plain } from "./render.ts";
import type { Ask } from "./screens.ts";
import { openSettings } from "./settings.ts";
import { browseSources } from "./sources.ts";
import type { Tools } from "./tools.ts";
import type { Handlers } from "./worker.ts";

export async function runCommand(
  line: string,
  ctx: ExtensionContext,
  core: Core,
  tools: Tools,
): Promise<void> {
  const handlers: Handlers = {
    progress: ({ text }: { text: string }) => tools.showStatus(ctx, plain(text)),
    confirm: ({ title, text }: { title: string; text: string }) => {
      if (!ctx.hasUI) return null;
      say(ctx, plain(text));
      return ctx.ui.confirm(title, "");
    },
  };
  const ask: Ask = (method, params) => core.request(ctx, method, params, { handlers });
  // pi pads a notice by a column on each side.
  const width = ctx.mode === "tui" ? process.stdout.columns - 2 : 0;
  try {
    if (line === "" && ctx.hasUI) await openSettings(ctx, ask, () => tools.sync(ctx));
    else if (line.toLowerCase() === "sources" && ctx.mode === "tui") await browseSources(ctx, ask);
    else say(ctx, plain(await ask<string>("command", { line, width })));
  } catch (error) {
    if (tools.ended) return;
    say(ctx, plain(reason(error)), "error");
  }
  await tools.sync(ctx);
}
