/** forage for pi. The extension registers, forwards and draws; the logic is in the Python worker. */

import type { ExtensionAPI, ExtensionContext, ProviderConfig } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import type { ActivityPanel } from "./activity.ts";
import { HOST } from "./declarations.ts";
import { Core } from "./host.ts";
import { importOffer } from "./predecessors.ts";
import { ANSWER, type Answer, drawAnswer } from "./render.ts";
import { Tools } from "./tools.ts";

type OAuth = NonNullable<ProviderConfig["oauth"]>;

/** pi keeps the tokens; the requests go through the worker, and so through the user's proxy. */
function login({ worker }: Core, provider: string, name: string): OAuth {
  return {
    name,
    login: (callbacks) =>
      worker.request(
        "login",
        { provider },
        {
          signal: callbacks.signal,
          handlers: {
            progress: ({ text }: { text: string }) => callbacks.onProgress?.(text),
            device_code: (code) => callbacks.onDeviceCode(code),
          },
        },
      ),
    refreshToken: ({ refresh }, signal) =>
      worker.request("refresh", { provider, token: refresh }, { signal }),
    getApiKey: ({ access }) => access,
  };
}

export default function forage(pi: ExtensionAPI): void {
  const core = new Core();
  const tools = new Tools(pi, core);
  let activity: ActivityPanel | undefined;

  // The screens are imported on first use, to keep them out of pi's start-up.
  const toggleActivity = async (ctx: ExtensionContext) => {
    const { ActivityPanel } = await import("./activity.ts");
    activity ??= new ActivityPanel(core);
    await activity.toggle(ctx);
  };

  for (const [provider, { name }] of Object.entries(HOST.logins)) {
    pi.registerProvider(provider, { name, oauth: login(core, provider, name) });
  }

  pi.registerEntryRenderer<Answer>(ANSWER, ({ data }, _options, theme) => data && drawAnswer(data, theme));

  pi.registerCommand("web", {
    description: "Web search and reading: settings, status, sources",
    getArgumentCompletions: async (prefix) => {
      // Completing must not start Python.
      if (/^(un)?set \S*$/.test(prefix) && core.worker.running) {
        return core.worker.request<AutocompleteItem[] | null>("complete", { prefix }).catch(() => null);
      }
      // A finished word gets no menu, so that Enter runs the command at once.
      if (Object.hasOwn(HOST.commands, prefix)) return null;
      const matches = Object.entries(HOST.commands)
        .filter(([value]) => value.startsWith(prefix) && value.includes(" ") === prefix.includes(" "))
        .map(([value, description]) => ({ value, label: value, description }));
      return matches.length ? matches : null;
    },
    handler: async (line, ctx) => {
      if (line.trim().toLowerCase() === "activity") return toggleActivity(ctx);
      // The loader comes first: the screens can take a second to compile.
      const { Waiting } = await import("./loader.ts");
      const waiting = new Waiting(ctx, core.worker.running ? "Working" : "Starting forage");
      try {
        const { runCommand } = await import("./commands.ts");
        await runCommand(line.trim(), waiting, ctx, pi, core, tools);
      } finally {
        waiting.end();
      }
    },
  });

  // A terminal without extended keys sends ctrl+shift+w as ctrl+w, hence the second key.
  for (const key of ["ctrl+shift+w", "alt+w"] as const) {
    pi.registerShortcut(key, { description: "Show or hide web activity", handler: toggleActivity });
  }

  pi.on("session_start", async (_event, ctx) => {
    const offer = ctx.mode === "tui" && importOffer(ctx);
    if (offer) ctx.ui.notify(offer, "info");
    const synced = tools.sync(ctx);
    // If Python has to be asked, the editor opens meanwhile; the first prompt waits for the answer.
    await (ctx.hasUI ? Promise.race([synced, new Promise(setImmediate)]) : synced);
  });
  // pi has no event for a login or an edited file, so look before each prompt. "input" comes early
  // enough for a new tool to get its line in the system prompt, but only typed prompts fire it.
  pi.on("input", (_event, ctx) => tools.sync(ctx));
  pi.on("before_agent_start", (_event, ctx) => tools.sync(ctx));
  pi.on("model_select", (_event, ctx) => void tools.sync(ctx));
  pi.on("session_shutdown", () => {
    tools.ended = true;
    activity?.stop();
    core.worker.stop();
  });
}
