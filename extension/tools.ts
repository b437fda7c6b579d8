/** Keeps pi's tools and status bar in step with forage's config and pi's logins. */

import { setTimeout as sleep } from "node:timers/promises";
import type {
  AgentToolResult,
  ExtensionAPI,
  ExtensionContext,
  SourceInfo,
  ToolInfo,
} from "@earendil-works/pi-coding-agent";
import { type Badge, DEFINITIONS, type Definition, HOST, type Profile } from "./declarations.ts";
import { reason } from "./errors.ts";
import { type Core, hasLogin, say } from "./host.ts";
import { lookUpProfile, rememberProfile, toolOnceNamed } from "./profile.ts";
import { type Details, renderers } from "./render.ts";
import { plain } from "./text.ts";

const STATUS_KEY = "forage";
const PREFIX = "forage_";
const PATIENCE_MS = 30_000;
const NOT_RUNNING: Badge = { text: "web: Python is not running", tone: "error" };

export class Tools {
  private readonly pi: ExtensionAPI;
  private readonly core: Core;
  /** Every name that we have registered, with its tool. pi cannot unregister one. */
  private readonly registered = new Map<string, string>();
  private readonly warned = new Set<string>();
  private offered: string[] = [];
  private unanswerable?: string;
  private checked?: string;
  private broken = false;
  private syncing = Promise.resolve();
  private pending = 0;
  private patience = Promise.resolve();
  /** A context must not be touched once its session has ended. */
  ended = false;

  constructor(pi: ExtensionAPI, core: Core) {
    this.pi = pi;
    this.core = core;
    // After /reload, pi draws the transcript before the tools are registered again.
    pi.registerToolRenderer((name, next) => next() ?? this.renderersFor(name));
  }

  /** Brings tools and status up to date. It waits for Python only after a change of config. */
  sync(ctx: ExtensionContext): Promise<void> {
    if (this.pending++ === 0) this.patience = sleep(PATIENCE_MS, undefined, { ref: false });
    this.syncing = this.syncing
      .then(async () => {
        const profile = await this.profile(ctx);
        if (!this.ended) this.apply(ctx, profile);
      })
      .catch((error) => this.warn(ctx, reason(error)))
      .finally(() => this.pending--);
    // A slow first build must not lock a person out of pi: the tools then join when it is done.
    return ctx.mode === "tui" ? Promise.race([this.syncing, this.patience]) : this.syncing;
  }

  showStatus(ctx: ExtensionContext, { text, tone }: Badge): void {
    if (!this.ended && ctx.hasUI) ctx.ui.setStatus(STATUS_KEY, ctx.ui.theme.fg(tone, plain(text)));
  }

  /** After a request has failed, which may be because Python cannot run. */
  showFailure(ctx: ExtensionContext): void {
    this.broken = !this.core.worker.running;
    if (this.broken) this.showStatus(ctx, NOT_RUNNING);
  }

  async refreshStatus(ctx: ExtensionContext): Promise<void> {
    if (this.ended || !ctx.hasUI || !this.core.worker.running) return;
    this.broken = false;
    await this.core.request<Badge>(ctx, "badge").then(
      (badge) => this.showStatus(ctx, badge),
      () => this.showFailure(ctx),
    );
  }

  private async profile(ctx: ExtensionContext): Promise<Profile> {
    const { profile, key } = lookUpProfile(ctx);
    if (!key || (key === this.unanswerable && !this.core.worker.running))
      return profile ?? HOST.profile.default;
    if (!profile) return this.askPython(ctx, key);
    // The tools are known, but a person should hear of a mistake before a call fails on it.
    if (ctx.mode === "tui" && key !== this.checked) {
      this.checked = key;
      void this.askPython(ctx, key).then((checked) => this.ended || this.report(ctx, checked));
    }
    return profile;
  }

  private async askPython(ctx: ExtensionContext, key: string): Promise<Profile> {
    try {
      const progress = ({ text }: { text: string }) => this.showStatus(ctx, { text, tone: "dim" });
      const profile = await this.core.request<Profile>(ctx, "profile", {}, { handlers: { progress } });
      // The files may have been edited while Python was starting.
      if (!profile.failed && lookUpProfile(ctx).key === key) rememberProfile(key, profile);
      return profile;
    } catch (error) {
      this.unanswerable = key;
      this.warn(ctx, reason(error));
      this.showFailure(ctx);
      return HOST.profile.default;
    }
  }

  private report(ctx: ExtensionContext, { warnings, status }: Profile): void {
    for (const warning of warnings) this.warn(ctx, warning);
    if (this.core.worker.running) void this.refreshStatus(ctx);
    else this.showStatus(ctx, this.broken ? NOT_RUNNING : status);
  }

  private apply(ctx: ExtensionContext, profile: Profile): void {
    this.report(ctx, profile);
    const foreign = this.foreignTools();
    const offered = DEFINITIONS.flatMap((definition) => {
      const tool = profile.tools[definition.name];
      const on = Array.isArray(tool?.offered) ? tool.offered.some((id) => hasLogin(ctx, id)) : tool?.offered;
      return tool && on ? [this.register(ctx, definition, tool.name, foreign)] : [];
    });
    // Only a newly offered tool is switched on, so that one which the user switched off stays off.
    const before = this.pi.getActiveTools();
    const kept = before.filter((name) => offered.includes(name) || foreign.has(name));
    const added = offered.filter((name) => !this.offered.includes(name) && !kept.includes(name));
    if (added.length || kept.length < before.length) this.pi.setActiveTools([...kept, ...added]);
    this.offered = offered;
  }

  /** Other owners' tools. One that is registered after ours can still displace it, by load order. */
  private foreignTools(): Map<string, SourceInfo> {
    const isOurs = ({ name, description }: ToolInfo) =>
      this.registered.has(name) && DEFINITIONS.some((definition) => definition.description === description);
    const others = this.pi.getAllTools().filter((tool) => !isOurs(tool));
    return new Map(others.map(({ name, sourceInfo }) => [name, sourceInfo]));
  }

  /** Two extensions that register one name while loading stop pi, hence this late and wary registration. */
  private register(
    ctx: ExtensionContext,
    definition: Definition,
    wanted: string,
    foreign: Map<string, SourceInfo>,
  ): string {
    const tool = definition.name;
    let name = wanted;
    while (foreign.has(name)) {
      name = PREFIX + name;
    }
    if (name !== wanted) {
      const owner = foreign.get(wanted);
      const holder = owner?.source === "builtin" ? "a tool built into pi" : owner?.path;
      this.warn(
        ctx,
        `the name ${wanted} is taken by ${holder}, so forage's tool is called ${name}. ` +
          `To choose another, type /web set tools.names.${tool} NAME.`,
      );
    }
    if (this.registered.get(name) !== tool) {
      this.registered.set(name, tool);
      this.pi.registerTool({
        ...definition,
        ...renderers(definition),
        name,
        execute: (_id, args, signal, onUpdate, ctx) => this.execute(ctx, tool, args, signal, onUpdate),
      });
    }
    this.core.names[tool] = name;
    return name;
  }

  private async execute(
    ctx: ExtensionContext,
    name: string,
    args: unknown,
    signal: AbortSignal | undefined,
    onUpdate: ((update: AgentToolResult<Details>) => void) | undefined,
  ): Promise<AgentToolResult<Details>> {
    const progress = ({ text }: { text: string }) =>
      onUpdate?.({ content: [{ type: "text", text }], details: {} });
    try {
      const options = { signal, handlers: { progress } };
      return await this.core.request(ctx, "tool", { name, arguments: args }, options);
    } catch (error) {
      if (!signal?.aborted) this.showFailure(ctx);
      // Thrown: a failure that is returned would resolve in a Codemode script.
      throw error;
    } finally {
      void this.refreshStatus(ctx);
    }
  }

  private renderersFor(name: string) {
    const bare = name.replace(new RegExp(`^(${PREFIX})+`), "");
    const find = (tool?: string) => DEFINITIONS.find((definition) => definition.name === tool);
    const definition = find(bare) ?? find(toolOnceNamed(bare));
    return definition && renderers(definition);
  }

  private warn(ctx: ExtensionContext, text: string): void {
    if (this.ended || this.warned.has(text)) return;
    this.warned.add(text);
    say(ctx, text.startsWith("forage") ? text : `forage: ${text}`, "warning");
  }
}
