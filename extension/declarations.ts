/** What the Python side declares in JSON, so that pi can start without it. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { getAgentDir, type ToolDefinition } from "@earendil-works/pi-coding-agent";

export type Definition = Pick<
  ToolDefinition,
  | "name"
  | "label"
  | "description"
  | "promptSnippet"
  | "promptGuidelines"
  | "parameters"
  | "outputSchema"
  | "annotations"
>;

export interface Badge {
  text: string;
  tone: "dim" | "warning" | "error";
}

/** What the config says about tools and the status bar. A list under `offered` names the logins that would do. */
export interface Profile {
  tools: Record<string, { name: string; offered: boolean | string[] }>;
  status: Badge;
  warnings: string[];
  /** Something is wrong, and may be put right without an edit, so this is not worth remembering. */
  failed?: boolean;
}

interface Host {
  logins: Record<string, { name: string }>;
  commands: Record<string, string>;
  switch: { variables: string[]; off: string[]; status: Badge };
  /** A config file is `below` the place that `variable` names, or else below `default`. */
  predecessors: { name: string; variable?: string; default: string; below: string }[];
  profile: {
    variables: string[];
    toolPattern: string;
    statusVariables: string[];
    default: Profile;
  };
}

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const WORKER_DIR = join(ROOT, "src", "forage", "faces", "pi_worker");
export const STATE_DIR = join(getAgentDir(), "forage");

const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

export const HOST: Host = readJson(WORKER_DIR, "host.json");
export const DEFINITIONS: Definition[] = readJson(ROOT, "src", "forage", "tools", "definitions.json");
