/** The ways to make a Python environment and fill it: uv, and pip under each Python on the machine. */

import { spawn } from "node:child_process";
import { rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { ROOT } from "./declarations.ts";

export type Progress = (text: string) => void;
type Command = [string, ...string[]];

export interface Job {
  signal: AbortSignal;
  progress: Progress;
}

export interface Installer {
  name: "uv" | "pip";
  /** The program that makes the environment, and its command without the folder. */
  maker: string;
  create: Command;
}

const WINDOWS = process.platform === "win32";
/** The minor versions of Python 3 that have wheels, newest first. scripts/platforms.py checks them. */
const MINORS = [15, 14, 13, 12, 11];
const [NEWEST, OLDEST] = [Math.max(...MINORS), Math.min(...MINORS)];

const PYTHONS: Command[] = WINDOWS
  ? [["py", "-3"], ["python"], ["python3"], ...MINORS.map((minor): Command => ["py", `-3.${minor}`])]
  : [["python3"], ...MINORS.map((minor): Command => [`python3.${minor}`]), ["python"]];
const UV_PYTHON = `cpython>=3.${OLDEST},<3.${NEWEST + 1}`;
// Prints the interpreter's path, and fails on one that is too old.
const PROBE = `import os, sys; print(os.path.realpath(sys.executable)); sys.exit(sys.version_info < (3, ${OLDEST}))`;
const PIP_IS_OFFLINE = /Retrying \(Retry|Could not fetch URL|connection broken/;

export const SUPPORTED = `3.${OLDEST} to 3.${NEWEST}`;

export const pythonIn = (folder: string) =>
  join(folder, ...(WINDOWS ? ["Scripts", "python.exe"] : ["bin", "python"]));

export class Failure extends Error {
  /** The package that has no wheel here, if that is why an installer failed. */
  readonly lacking?: string;

  constructor(program: string, output: string) {
    // An index or proxy address may carry a password.
    const safe = output.replace(/\/\/[^/\s]*@/g, "//***@");
    super(`${basename(program)} failed: ${safe.trim().split("\n").slice(-5).join("\n")}`);
    const text = output.replace(/\s+/g, " ");
    const named =
      /([\w.-]+)(?:\{[^}]*\})?==\S+ has no (?:usable )?wheels/.exec(text) ??
      /No matching distribution found for ([\w.-]+)/.exec(text);
    // pip uses the same words when it cannot reach the index.
    if (!PIP_IS_OFFLINE.test(text)) this.lacking = named?.[1];
  }
}

export const hasUv = (job: Job) => answer(["uv", "--version"], job).then(Boolean);

/** pip follows a failed uv too: uv does not read a mirror from pip's config. */
export async function* installers(job: Job): AsyncGenerator<Installer> {
  if (await hasUv(job)) {
    yield { name: "uv", maker: "uv", create: ["uv", "venv", "--no-project", "--python", UV_PYTHON] };
  }
  const tried = new Set([""]);
  for (const python of PYTHONS) {
    const path = await answer([...python, "-I", "-c", PROBE], job);
    if (tried.has(path)) continue;
    tried.add(path);
    yield { name: "pip", maker: python.join(" "), create: [...python, "-I", "-m", "venv"] };
  }
}

export interface Order {
  python: string;
  /** Where the packages go, if not into the environment. */
  target?: string;
  fromSource?: boolean;
}

/** `requirements` are pinned and hashed. `folder` lends room for a file. */
export async function install(
  name: Installer["name"],
  requirements: string,
  folder: string,
  { python, target, fromSource }: Order,
  job: Job,
): Promise<void> {
  const file = join(folder, "requirements.txt");
  await writeFile(file, requirements);
  const command: Command =
    name === "uv"
      ? ["uv", "pip", "install", "--compile-bytecode", "--python", python]
      : [python, "-I", "-m", "pip", "install", "--no-user", "--no-input", "--disable-pip-version-check"];
  command.push("--require-hashes", "--no-deps", "-r", file);
  if (!fromSource) command.push("--only-binary=:all:");
  if (target) command.push("--target", target);
  await run(command, job, (text) => {
    const collected = /^Collecting ([\w.-]+)/m.exec(text)?.[1];
    if (collected && !fromSource) job.progress(`downloading ${collected}`);
    else if (text.includes("Installing collected")) job.progress("unpacking packages");
  });
  await rm(file);
}

const answer = (command: Command, job: Job) => run(command, job).catch(() => "");

/** Runs in the package's folder, where no project's settings or programs are picked up. */
export function run([program, ...args]: Command, { signal }: Job, onOutput?: Progress): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd: ROOT,
      // A build from source may use a Rust that is there, but must not download one.
      env: { ...process.env, MATURIN_NO_INSTALL_RUST: "1" },
      signal,
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        output = (output + text).slice(-8000);
        onOutput?.(text);
      });
    }
    child.on("error", reject);
    child.on("close", (code) => (code === 0 ? resolve(output) : reject(new Failure(program, output))));
  });
}
