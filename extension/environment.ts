/** Builds the worker's Python environment at the first call. It holds the dependencies only. */

import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat, utimes } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT, STATE_DIR } from "./declarations.ts";
import { reason } from "./errors.ts";

type Progress = (text: string) => void;
type Command = [string, ...string[]];

const WINDOWS = process.platform === "win32";
const ENVS = join(STATE_DIR, "envs");
const REQUIREMENTS = join(ROOT, "requirements.txt");
const WHEELS_ONLY = ["--require-hashes", "--only-binary=:all:"];
const HEARTBEAT_MS = 1000;
const ABANDONED_MS = 15_000;
const BUILD_LIMIT_MS = 15 * 60_000;
const UNUSED_MS = 30 * 24 * 3_600_000;

const PYTHONS: Command[] = WINDOWS
  ? [["py", "-3"], ["python"], ["python3"]]
  : [["python3"], ["python3.14"], ["python3.13"], ["python3.12"], ["python3.11"], ["python"]];
const INSTALL_UV = WINDOWS
  ? "winget install astral-sh.uv"
  : process.platform === "darwin"
    ? "brew install uv"
    : "curl -LsSf https://astral.sh/uv/install.sh | sh";

const pythonIn = (folder: string) =>
  join(folder, ...(WINDOWS ? ["Scripts", "python.exe"] : ["bin", "python"]));
const remove = (path: string) => rm(path, { recursive: true, force: true });
const touch = (path: string) => utimes(path, new Date(), new Date()).catch(() => {});
const age = (path: string) =>
  stat(path).then(
    ({ mtimeMs }) => Date.now() - mtimeMs,
    () => 0,
  );

export async function readyPython(signal: AbortSignal, progress: Progress): Promise<string> {
  const hash = createHash("sha256").update(await readFile(REQUIREMENTS));
  const home = join(ENVS, hash.digest("hex").slice(0, 16));
  // The link to the base interpreter breaks when that is removed, which also means a rebuild.
  const ready = () => existsSync(pythonIn(home));
  while (!ready()) {
    signal.throwIfAborted();
    const release = await lock(`${home}.lock`);
    if (!release) {
      progress("Waiting for another pi to finish setting up forage");
      await sleep(200, undefined, { signal });
      continue;
    }
    try {
      if (!ready())
        await build(home, AbortSignal.any([signal, AbortSignal.timeout(BUILD_LIMIT_MS)]), progress);
    } finally {
      await release();
    }
    break;
  }
  await touch(home);
  return pythonIn(home);
}

/** The lock only saves work: each builder has its own folder, so a stolen lock corrupts nothing. */
async function lock(path: string): Promise<(() => Promise<void>) | undefined> {
  try {
    await mkdir(ENVS, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw unwritable(error);
  }
  try {
    await mkdir(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw unwritable(error);
    if (Math.abs(await age(path)) > ABANDONED_MS) await remove(path);
    return undefined;
  }
  const heartbeat = setInterval(() => touch(path), HEARTBEAT_MS);
  return () => {
    clearInterval(heartbeat);
    return remove(path);
  };
}

const unwritable = (error: unknown) =>
  new Error(
    `forage cannot write to ${ENVS} (${reason(error)}). ` +
      "Make it writable, or set FORAGE_PYTHON to a Python that has forage's dependencies.",
  );

async function build(home: string, signal: AbortSignal, progress: Progress): Promise<void> {
  await removeUnused();
  const failures: string[] = [];
  // pip is tried after a failed uv too: uv does not read a mirror from pip's config.
  for (const install of [withUv, withPip]) {
    const draft = await mkdtemp(`${home}.part-`);
    try {
      if (!(await install(draft, signal, (text) => progress(`Setting up forage, once: ${text}`)))) continue;
      if (!existsSync(pythonIn(home))) {
        await remove(home);
        await rename(draft, home);
      }
      return;
    } catch (error) {
      failures.push(reason(error));
      if (signal.aborted) break;
    } finally {
      await remove(draft);
    }
  }
  if (!failures.length) {
    throw new Error(
      "forage needs uv or Python 3.11 or newer, and found neither on PATH. " +
        `Install uv with \`${INSTALL_UV}\`, then restart pi.`,
    );
  }
  throw new Error(
    `forage could not set up its Python environment.\n${failures.join("\n")}\n` +
      "Check that the package index is reachable (the installers use HTTPS_PROXY and their own mirror " +
      `settings). If Python lacks venv or pip, install uv with \`${INSTALL_UV}\`. The next call tries again.`,
  );
}

/** Environments of earlier releases, and the drafts of builders that were killed. */
async function removeUnused(): Promise<void> {
  for (const name of await readdir(ENVS)) {
    const path = join(ENVS, name);
    if ((await age(path)) > (name.includes(".part-") ? BUILD_LIMIT_MS : UNUSED_MS)) {
      await remove(path).catch(() => {});
    }
  }
}

async function withUv(folder: string, signal: AbortSignal, progress: Progress): Promise<boolean> {
  if (!(await works(["uv", "--version"], signal))) return false;
  progress("creating a Python environment with uv");
  await run(["uv", "venv", "--no-project", "--python", ">=3.11", folder], signal);
  progress("installing packages with uv");
  const options = [...WHEELS_ONLY, "--compile-bytecode", "--python", pythonIn(folder)];
  await run(["uv", "pip", "sync", ...options, REQUIREMENTS], signal);
  return true;
}

async function withPip(folder: string, signal: AbortSignal, progress: Progress): Promise<boolean> {
  for (const python of PYTHONS) {
    if (!(await works([...python, "-I", "-c", "import sys; sys.exit(sys.version_info < (3, 11))"], signal))) {
      continue;
    }
    progress(`creating a Python environment with ${python[0]}`);
    await run([...python, "-I", "-m", "venv", folder], signal);
    progress("installing packages with pip");
    const options = [...WHEELS_ONLY, "--no-deps", "--no-user", "--no-input", "--disable-pip-version-check"];
    await run(
      [pythonIn(folder), "-I", "-m", "pip", "install", ...options, "-r", REQUIREMENTS],
      signal,
      (text) => {
        const name = /^Collecting ([\w.-]+)/m.exec(text)?.[1];
        if (name) progress(`downloading ${name}`);
        else if (text.includes("Installing collected")) progress("unpacking packages");
      },
    );
    return true;
  }
  return false;
}

const works = (command: Command, signal: AbortSignal) =>
  run(command, signal).then(
    () => true,
    () => false,
  );

/** Runs in the package's folder, where no project's settings or programs are picked up. */
function run([program, ...args]: Command, signal: AbortSignal, onOutput?: Progress): Promise<void> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, {
      cwd: ROOT,
      signal,
      stdio: ["ignore", "pipe", "pipe"],
      windowsHide: true,
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        output = (output + text).slice(-4000);
        onOutput?.(text);
      });
    }
    child.on("error", reject);
    child.on("close", (code) => {
      if (code === 0) return resolve();
      // An index or proxy address may carry a password.
      const safe = output.replace(/\/\/[^/\s]*@/g, "//***@");
      reject(new Error(`${basename(program)} failed: ${safe.trim().split("\n").slice(-5).join("\n")}`));
    });
  });
}
