/** Builds the worker's Python environment at the first call, and adds an extra when the worker asks. */

import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat, utimes } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT, STATE_DIR } from "./declarations.ts";
import { reason } from "./errors.ts";
import {
  Failure,
  hasUv,
  type Installer,
  install,
  installers,
  type Job,
  type Progress,
  pythonIn,
  run,
  SUPPORTED,
} from "./installers.ts";

export interface Environment {
  /** It has forage's dependencies, but not forage. */
  python: string;
  /** A folder for each extra. They are on the worker's path from the start, so filling one needs no restart. */
  extras: string[];
}

const WINDOWS = process.platform === "win32";
const ENVS = join(STATE_DIR, "envs");
const REQUIREMENTS = join(ROOT, "requirements.txt");
const EXTRAS = join(ROOT, "extras");
/** Each of these serves one kind of file, so forage runs without it. */
const DISPENSABLE = /^(liteparse|tree-sitter.*)$/;
const HEARTBEAT_MS = 1000;
const ABANDONED_MS = 15_000;
const BUILD_LIMIT_MS = 15 * 60_000;
const UNUSED_MS = 30 * 24 * 3_600_000;

const INSTALL_UV = WINDOWS
  ? "winget install astral-sh.uv"
  : process.platform === "darwin"
    ? "brew install uv"
    : "curl -LsSf https://astral.sh/uv/install.sh | sh";
const INSTALL_COMPILER = WINDOWS
  ? "winget install Microsoft.VisualStudio.BuildTools"
  : process.platform === "darwin"
    ? "xcode-select --install"
    : existsSync("/etc/alpine-release")
      ? "apk add build-base python3-dev"
      : "sudo apt install build-essential python3-dev";
const CHECK_INDEX =
  "Check that the package index is reachable (the installers use HTTPS_PROXY and their own mirror settings).";

const remove = (path: string) => rm(path, { recursive: true, force: true });
const touch = (path: string) => utimes(path, new Date(), new Date()).catch(() => {});
const age = (path: string) =>
  stat(path).then(
    ({ mtimeMs }) => Date.now() - mtimeMs,
    () => 0,
  );
const digest = async (file: string) =>
  createHash("sha256")
    .update(await readFile(file))
    .digest("hex")
    .slice(0, 16);
const findHome = async () => join(ENVS, await digest(REQUIREMENTS));
const lacking = (error: unknown) => (error instanceof Failure ? error.lacking : undefined);

export async function readyEnvironment(signal: AbortSignal, progress: Progress): Promise<Environment> {
  const home = await findHome();
  const job = { signal, progress: (text: string) => progress(`Setting up forage, once: ${text}`) };
  // The link to the base interpreter breaks when that is removed, which also means a rebuild.
  await buildOnce(home, () => existsSync(pythonIn(home)), job, build);
  const extras = [...(await extraFolders(home)).values()];
  // Python never looks again into a folder on its path that was missing at first.
  await Promise.all(extras.map((folder) => mkdir(folder, { recursive: true }).catch(() => {})));
  await Promise.all([home, ...extras].map(touch));
  return { python: pythonIn(home), extras };
}

export async function installExtra(name: string, signal: AbortSignal, progress: Progress): Promise<void> {
  const home = await findHome();
  const folder = (await extraFolders(home)).get(name);
  if (!folder) throw new Error(`forage has no extra called "${name}".`);
  const job = {
    signal,
    progress: (text: string) => progress(`Adding forage's ${name} extra, once: ${text}`),
  };
  const ready = () => existsSync(folder) && readdirSync(folder).length > 0;
  await buildOnce(folder, ready, job, (draft, job) => fillExtra(name, pythonIn(home), draft, job));
}

async function extraFolders(home: string): Promise<Map<string, string>> {
  const folders = new Map<string, string>();
  for (const file of await readdir(EXTRAS)) {
    const name = basename(file, ".txt");
    if (name !== file) folders.set(name, join(home, "extras", `${name}-${await digest(join(EXTRAS, file))}`));
  }
  return folders;
}

/** Fills a draft, which takes the place of `folder` only when it is whole. */
async function buildOnce(
  folder: string,
  ready: () => boolean,
  { signal, progress }: Job,
  fill: (draft: string, job: Job) => Promise<void>,
): Promise<void> {
  while (!ready()) {
    signal.throwIfAborted();
    const release = await lock(`${folder}.lock`);
    if (!release) {
      progress("waiting for another call or another pi to finish");
      await sleep(200, undefined, { signal });
      continue;
    }
    let draft: string | undefined;
    try {
      if (ready()) return;
      await removeUnused(dirname(folder));
      draft = await mkdtemp(`${folder}.part-`);
      await fill(draft, { signal: AbortSignal.any([signal, AbortSignal.timeout(BUILD_LIMIT_MS)]), progress });
      if (ready()) return;
      await remove(folder);
      return await rename(draft, folder);
    } finally {
      if (draft) await remove(draft);
      await release();
    }
  }
}

/** The lock only saves work: each builder has its own folder, so a stolen lock corrupts nothing. */
async function lock(path: string): Promise<(() => Promise<void>) | undefined> {
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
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

/** Environments of earlier releases, and the drafts of builders that were killed. */
async function removeUnused(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const path = join(parent, name);
    if ((await age(path)) > (name.includes(".part-") ? BUILD_LIMIT_MS : UNUSED_MS)) {
      await remove(path).catch(() => {});
    }
  }
}

/** Takes the first Python that has every wheel, and only then thinks of a compiler. */
async function build(draft: string, job: Job): Promise<void> {
  const requirements = await readFile(REQUIREMENTS, "utf8");
  const create = async ({ maker, create }: Installer) => {
    job.progress(`creating a Python environment with ${maker}`);
    await remove(draft);
    await run([...create, draft], job);
  };
  const failures = new Set<string>();
  let lacksWheels: Installer | undefined;
  for await (const installer of installers(job)) {
    let created = false;
    try {
      await create(installer);
      created = true;
      job.progress(`installing packages with ${installer.name}`);
      return await install(installer.name, requirements, draft, { python: pythonIn(draft) }, job);
    } catch (error) {
      failures.add(reason(error));
      if (lacking(error)) lacksWheels ??= installer;
      // Another Python's pip would meet the same network.
      else if (job.signal.aborted || (created && installer.name === "pip")) break;
    }
  }
  if (lacksWheels) {
    await create(lacksWheels);
    return fillWithCompiler(lacksWheels, requirements, draft, job);
  }
  if (!failures.size) {
    throw new Error(
      "forage needs uv or Python 3.11 or newer, and found neither on PATH. " +
        `Install uv with \`${INSTALL_UV}\`, then restart pi.`,
    );
  }
  throw new Error(
    `forage could not set up its Python environment.\n${[...failures].join("\n")}\n${CHECK_INDEX} ` +
      `If Python lacks venv or pip, install uv with \`${INSTALL_UV}\`. The next call tries again.`,
  );
}

async function fillWithCompiler(
  { name }: Installer,
  requirements: string,
  draft: string,
  job: Job,
): Promise<void> {
  const python = pythonIn(draft);
  let entries = requirements.split(/^(?=\w)/m);
  while (true) {
    try {
      return await install(name, entries.join(""), draft, { python }, job);
    } catch (error) {
      const wanted = lacking(error) ?? "";
      const own = entries.filter((entry) => entry.startsWith(`${wanted}==`));
      if (!own.length) throw error;
      entries = entries.filter((entry) => !own.includes(entry));
      job.progress(`building ${wanted} from source`);
      await install(name, own.join(""), draft, { python, fromSource: true }, job).catch(async (failure) => {
        if (!DISPENSABLE.test(wanted)) throw await noWheel(wanted, python, name, failure, job);
      });
    }
  }
}

async function noWheel(
  wanted: string,
  python: string,
  installer: string,
  failure: unknown,
  job: Job,
): Promise<Error> {
  const version = (await run([python, "--version"], job)).trim();
  const uv =
    installer === "uv" ? "" : `Install uv, which fetches Python ${SUPPORTED}, with \`${INSTALL_UV}\`. Or: `;
  return new Error(
    `forage needs ${wanted}, which has no wheel for ${version} on ${process.platform} ${process.arch}, ` +
      `and could not be built from source. ${uv}Install a compiler with \`${INSTALL_COMPILER}\`. ` +
      `The next call tries again.\n${reason(failure)}`,
  );
}

async function fillExtra(name: string, python: string, draft: string, job: Job): Promise<void> {
  const requirements = await readFile(join(EXTRAS, `${name}.txt`), "utf8");
  const failures: string[] = [];
  for (const installer of (await hasUv(job)) ? (["uv", "pip"] as const) : (["pip"] as const)) {
    try {
      job.progress(`installing packages with ${installer}`);
      // An environment that uv made has no pip.
      if (installer === "pip" && !existsSync(join(dirname(python), WINDOWS ? "pip3.exe" : "pip3"))) {
        await run([python, "-I", "-m", "ensurepip"], job);
      }
      return await install(installer, requirements, draft, { python, target: draft }, job);
    } catch (error) {
      if (lacking(error)) {
        throw new Error(
          `forage's ${name} extra cannot run here: ${lacking(error)} has no wheel for this machine.`,
        );
      }
      failures.push(reason(error));
      await remove(draft);
      await mkdir(draft);
    }
  }
  throw new Error(
    `forage could not install its ${name} extra.\n${failures.join("\n")}\n${CHECK_INDEX} The next call tries again.`,
  );
}
