/** pi as the worker sees it: a context with every call, and credentials only when it asks. */

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  type ExtensionContext,
  getAgentDir,
  hasTrustRequiringProjectResources,
  ProjectTrustStore,
  parseArgs,
} from "@earendil-works/pi-coding-agent";
import { type CallOptions, type Handlers, Worker } from "./worker.ts";

type Model = NonNullable<ExtensionContext["model"]>;

const describeModel = ({ provider, id, api, baseUrl }: Model) => ({ provider, id, api, baseUrl });

export const projectConfig = (ctx: ExtensionContext) => join(ctx.cwd, ".pi", "forage.toml");

/** pi calls a project trusted without asking when it holds none of pi's own files, so look for a decision. */
export function projectIsTrusted(ctx: ExtensionContext): boolean {
  if (!existsSync(projectConfig(ctx)) || !ctx.isProjectTrusted()) return false;
  return (
    hasTrustRequiringProjectResources(ctx.cwd) ||
    parseArgs(process.argv.slice(2)).projectTrustOverride === true ||
    new ProjectTrustStore(getAgentDir()).get(ctx.cwd) === true
  );
}

export const hasLogin = (ctx: ExtensionContext, provider: string) =>
  ctx.modelRegistry.getProviderAuthStatus(provider).configured;

function logins(ctx: ExtensionContext): Record<string, "oauth" | "key"> {
  const registry = ctx.modelRegistry;
  const providers = new Set([
    ...registry.getAll().map((model) => model.provider),
    ...registry.getRegisteredProviderIds(),
  ]);
  return Object.fromEntries(
    [...providers]
      .filter((provider) => hasLogin(ctx, provider))
      // isUsingOAuth reads only the provider, and a login-only provider has no model to pass.
      .map((provider) => [provider, registry.isUsingOAuth({ provider } as Model) ? "oauth" : "key"]),
  );
}

function answers(ctx: ExtensionContext): Handlers {
  const registry = ctx.modelRegistry;
  const modelsOf = (provider: string) => registry.getAll().filter((model) => model.provider === provider);
  return {
    models: ({ provider }: { provider: string }) => modelsOf(provider).map(describeModel),
    auth: async ({ provider }: { provider: string }) => {
      const active = ctx.model?.provider === provider ? ctx.model : undefined;
      if (!hasLogin(ctx, provider)) return null;
      // Only the lookup by model adds that model's own headers.
      const auth = active
        ? await registry.getApiKeyAndHeaders(active)
        : (await registry.getProviderAuth(provider))?.auth;
      if (!auth) return null;
      if ("error" in auth) throw new Error(auth.error);
      const baseUrl = auth.baseUrl ?? (active ?? modelsOf(provider)[0])?.baseUrl;
      return { apiKey: auth.apiKey, headers: auth.headers, baseUrl };
    },
  };
}

export class Core {
  readonly worker = new Worker();
  /** The name under which each tool is registered, which replies use to spell the next call. */
  readonly names: Record<string, string> = {};

  request<T>(
    ctx: ExtensionContext,
    method: string,
    params: object = {},
    options: CallOptions = {},
  ): Promise<T> {
    const context = {
      cwd: ctx.cwd,
      trusted: projectIsTrusted(ctx),
      session: ctx.sessionManager.getSessionId(),
      model: ctx.model && describeModel(ctx.model),
      logins: logins(ctx),
      names: this.names,
    };
    const handlers = { ...answers(ctx), ...options.handlers };
    return this.worker.request(method, { ...params, context }, { ...options, handlers });
  }
}

/** Text for the user, never for the model. Without a UI, only print mode's answers go to stdout. */
export function say(ctx: ExtensionContext, text: string, level: "info" | "warning" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  // pi points process.stdout at stderr in print mode.
  else if (ctx.mode === "print" && level === "info") writeFileSync(1, `${text}\n`);
  else process.stderr.write(`${text}\n`);
}
