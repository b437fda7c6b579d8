/** Offers `/web import`, once for each config file of another web extension. It starts no Python. */

import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { HOST, STATE_DIR } from "./declarations.ts";

const OFFERED = join(STATE_DIR, "import-offered-v1.txt");

/** The offer, if one is due. */
export function importOffer(ctx: ExtensionContext): string | undefined {
  const folders: Record<string, string> = { home: homedir(), agent: getAgentDir(), cwd: ctx.cwd };
  const found = HOST.predecessors
    .map(({ name, variable, default: usual, below }) => {
      const named = process.env[variable ?? ""]?.trim().replace(/^~(?=[/\\])/, () => homedir());
      const start = named || usual.replace(/\{(\w+)\}/, (_, folder) => folders[folder] as string);
      return { name, path: resolve(ctx.cwd, start, below) };
    })
    .filter(({ path }) => existsSync(path));
  if (!found.length) return undefined;
  try {
    const offered = existsSync(OFFERED) ? readFileSync(OFFERED, "utf8").split("\n") : [];
    if (found.every(({ path }) => offered.includes(path))) return undefined;
    mkdirSync(STATE_DIR, { recursive: true, mode: 0o700 });
    appendFileSync(OFFERED, found.map(({ path }) => `${path}\n`).join(""));
  } catch {
    // An offer that cannot be remembered would come at every start.
    return undefined;
  }
  const names = [...new Set(found.map(({ name }) => name))].join(" and ");
  return `forage found the settings of ${names}. /web import shows what carries over, and asks first.`;
}
