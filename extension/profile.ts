/**
 * Which tools to offer and what the status bar says, without starting Python if that can be helped.
 *
 * Only Python reads config. Its answer is kept under a hash of everything that it depends on, and it is
 * waited for only when the config holds a word which could change the tools.
 */

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { HOST, type Profile, ROOT, STATE_DIR } from "./declarations.ts";
import { projectConfig, projectIsTrusted } from "./host.ts";

const CACHE = join(STATE_DIR, "profiles-v2.json");
const CACHE_SIZE = 20;

/** Every place where platformdirs may put it; watching one too many is harmless. */
function userConfigs(): string[] {
  const { FORAGE_CONFIG, XDG_CONFIG_HOME, LOCALAPPDATA } = process.env;
  if (FORAGE_CONFIG) return [FORAGE_CONFIG.replace(/^~(?=[/\\])/, homedir())];
  const usual: Record<string, string> = {
    darwin: join(homedir(), "Library", "Application Support"),
    win32: LOCALAPPDATA ?? join(homedir(), "AppData", "Local"),
  };
  return [XDG_CONFIG_HOME, usual[process.platform] ?? join(homedir(), ".config")]
    .filter((folder): folder is string => Boolean(folder))
    .map((folder) => join(folder, "forage", "config.toml"));
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}

function readCache(): Record<string, Profile> {
  try {
    return { ...JSON.parse(readFileSync(CACHE, "utf8")) };
  } catch {
    return {};
  }
}

function switchedOff(): Profile | undefined {
  const value = HOST.switch.variables.map((name) => process.env[name]?.trim()).find(Boolean);
  if (!value || !HOST.switch.off.includes(value.toLowerCase())) return undefined;
  return { tools: {}, status: HOST.switch.status, warnings: [] };
}

export interface LookUp {
  /** Missing when the tools cannot be told without Python. */
  profile?: Profile;
  /** Set when Python has not seen this config yet: its answer is remembered under this key. */
  key?: string;
}

export function lookUpProfile(ctx: ExtensionContext): LookUp {
  const off = switchedOff();
  if (off) return { profile: off };
  const files = [...userConfigs(), ...(projectIsTrusted(ctx) ? [projectConfig(ctx)] : [])];
  const texts = files.map(readOrEmpty);
  const text = texts.join("\n");
  const { variables, toolPattern, statusVariables } = HOST.profile;
  // A key can also hide behind a TOML escape or in UTF-16, and its case, "-" and "_" do not count.
  const suspects = new RegExp([toolPattern, "\\\\[ux]", "\\0"].join("|"), "i");
  const usual = suspects.test(text.replace(/[-_ \t]/g, "")) ? undefined : HOST.profile.default;
  if (!text.trim() && !statusVariables.some((name) => process.env[name])) return { profile: usual };

  const mentioned = [...text.matchAll(/\$\{?(\w+)/g)].map((match) => match[1] as string);
  const environment = [...variables, ...statusVariables, ...mentioned].map((name) => process.env[name]);
  const inputs = [files, texts, environment, HOST, readOrEmpty(join(ROOT, "package.json"))];
  const key = createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
  const profile = readCache()[key];
  return profile ? { profile } : { profile: usual, key };
}

export function rememberProfile(key: string, profile: Profile): void {
  const entries = [...Object.entries(readCache()), [key, profile]].slice(-CACHE_SIZE);
  try {
    mkdirSync(STATE_DIR, { recursive: true, mode: 0o700 });
    const draft = `${CACHE}.${process.pid}`;
    writeFileSync(draft, JSON.stringify(Object.fromEntries(entries)), { mode: 0o600 });
    renameSync(draft, CACHE);
  } catch {
    // Without the cache, Python is asked again.
  }
}

/** The tool that had this name under a remembered config, for drawing calls before a session starts. */
export function toolOnceNamed(name: string): string | undefined {
  return Object.values(readCache())
    .flatMap((profile) => Object.entries(profile.tools))
    .find(([, tool]) => tool.name === name)?.[0];
}
