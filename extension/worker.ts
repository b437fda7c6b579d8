/** The Python worker: one process, started by the first call, speaking JSON-RPC in lines. */

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { join } from "node:path";
import { WORKER_DIR } from "./declarations.ts";
import type { Environment } from "./environment.ts";
import { reason } from "./errors.ts";

// biome-ignore lint/suspicious/noExplicitAny: each handler states the shape of its own message.
export type Handlers = Record<string, (params: any) => unknown>;

export interface CallOptions {
  signal?: AbortSignal;
  /** What the worker may send or ask during this call, by method. */
  handlers?: Handlers;
}

interface Message {
  id?: number;
  method?: string;
  params?: { call: number };
  result?: unknown;
  error?: { message: string };
}

interface OpenCall {
  resolve(result: unknown): void;
  reject(error: Error): void;
  handlers: Handlers;
}

const STDERR_TAIL = 1500;
const CANCEL_GRACE_MS = 10_000;
const EXIT_GRACE_MS = 3000;

class Connection {
  alive = true;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly calls = new Map<number, OpenCall>();
  private nextId = 1;
  private partial = "";
  private stderr = "";

  constructor({ python, extras }: Environment) {
    // -I: a json.py in the user's project must not be imported.
    const args = ["-I", "-X", "utf8", join(WORKER_DIR, "launch.py"), ...extras];
    this.child = spawn(python, args, { windowsHide: true });
    this.child.stdout.setEncoding("utf8").on("data", (chunk: string) => this.read(chunk));
    this.child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      this.stderr = (this.stderr + chunk).slice(-STDERR_TAIL);
    });
    // A broken pipe means that the process has ended, which is reported below with its reason.
    this.child.stdin.on("error", () => {});
    this.child.on("error", (error) =>
      this.fail(
        `forage could not start ${python} (${error.message}). ` +
          "If FORAGE_PYTHON is set, correct or unset it.",
      ),
    );
    this.child.on("exit", (code, signal) => {
      this.alive = false;
      const report = () =>
        this.fail(
          `forage's Python worker stopped (${signal ?? `exit code ${code}`}). ` +
            `The next call starts a new one.\n${this.stderr}`.trim(),
        );
      // "close" brings the last of stderr, but never comes while a grandchild holds the pipe.
      this.child.once("close", report);
      setTimeout(report, 500).unref();
    });
  }

  call(method: string, params: object, { signal, handlers = {} }: CallOptions): Promise<unknown> {
    const id = this.nextId++;
    const cancel = () => {
      this.send({ method: "cancel", params: { call: id } });
      // A worker that cannot even acknowledge this is stuck, and would hang every later call.
      setTimeout(() => this.calls.has(id) && this.child.kill("SIGKILL"), CANCEL_GRACE_MS).unref();
    };
    signal?.addEventListener("abort", cancel, { once: true });
    return new Promise((resolve, reject) => {
      this.calls.set(id, { resolve, reject, handlers });
      this.holdWhileBusy();
      this.send({ id, method, params });
    }).finally(() => signal?.removeEventListener("abort", cancel));
  }

  /** The worker exits at the end of its input. */
  close(): void {
    this.child.stdin.end();
    setTimeout(() => this.child.kill("SIGKILL"), EXIT_GRACE_MS).unref();
    this.fail("The pi session ended.");
  }

  private send(message: object): void {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** Not readline: it also cuts at U+2028, which JSON may hold raw. */
  private read(chunk: string): void {
    const lines = chunk.split("\n");
    lines[0] = this.partial + lines[0];
    this.partial = lines.pop() ?? "";
    for (const line of lines) {
      let message: Message | null;
      try {
        message = JSON.parse(line);
      } catch {
        // A wrapper script or sitecustomize can print before the worker takes over its output.
        continue;
      }
      if (message?.method) void this.serve(message.method, message);
      else if (message?.id !== undefined) this.settle(message.id, message);
    }
  }

  private settle(id: number, { result, error }: Message): void {
    const call = this.calls.get(id);
    this.calls.delete(id);
    this.holdWhileBusy();
    if (error) call?.reject(new Error(error.message));
    else call?.resolve(result);
  }

  private async serve(method: string, { id, params }: Message): Promise<void> {
    let reply: object;
    try {
      const handler = params && this.calls.get(params.call)?.handlers[method];
      if (!handler) throw new Error(`pi cannot answer "${method}" for this call.`);
      reply = { result: (await handler(params)) ?? null };
    } catch (error) {
      reply = { error: { code: -32000, message: reason(error) } };
    }
    if (id !== undefined) this.send({ id, ...reply });
  }

  private fail(message: string): void {
    this.alive = false;
    for (const call of this.calls.values()) call.reject(new Error(message));
    this.calls.clear();
    this.holdWhileBusy();
  }

  /** An idle worker must not keep pi running: a token refresh can start one outside any session. */
  private holdWhileBusy(): void {
    const { stdin, stdout, stderr } = this.child;
    for (const handle of [this.child, ...([stdin, stdout, stderr] as Socket[])]) {
      if (this.calls.size) handle.ref();
      else handle.unref();
    }
  }
}

export class Worker {
  private connection?: Connection;
  private finding?: Promise<Environment>;
  private lifetime = new AbortController();
  /** The build's last step, for a call that joins it. */
  private step?: string;
  private readonly waiting = new Set<Handlers>();

  get running(): boolean {
    return this.connection?.alive ?? false;
  }

  /** Rejects as soon as `signal` aborts. A build of the environment goes on, for the next call. */
  request<T>(method: string, params: object, options: CallOptions = {}): Promise<T> {
    const { signal } = options;
    return new Promise<T>((resolve, reject) => {
      const abort = () => reject(new Error("Cancelled."));
      if (signal?.aborted) return abort();
      signal?.addEventListener("abort", abort, { once: true });
      this.call(method, params, options)
        .then((result) => resolve(result as T), reject)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  }

  stop(): void {
    this.lifetime.abort();
    this.lifetime = new AbortController();
    this.connection?.close();
  }

  private async call(
    method: string,
    params: object,
    { signal, handlers = {} }: CallOptions,
  ): Promise<unknown> {
    let installing: Promise<void> | undefined;
    const install = ({ extra }: { extra: string }) => {
      installing = this.install(extra, handlers).finally(() => {
        installing = undefined;
      });
      return installing;
    };
    const attempt = async () => {
      const connection = await this.connect(handlers);
      signal?.throwIfAborted();
      return connection.call(method, params, { signal, handlers: { ...handlers, install } });
    };
    try {
      return await attempt();
    } catch (error) {
      // A download can outlast the call's deadline, which was not meant for it.
      if (!installing || signal?.aborted) throw error;
      await installing;
      return attempt();
    }
  }

  /** Leaves an interpreter of the user's own alone: the worker then says what to run. */
  private async install(extra: string, handlers: Handlers): Promise<void> {
    if (process.env.FORAGE_PYTHON) return;
    const { installExtra } = await import("./environment.ts");
    await installExtra(extra, this.lifetime.signal, (text) => handlers.progress?.({ text }));
  }

  private async connect(handlers: Handlers): Promise<Connection> {
    if (this.connection?.alive) return this.connection;
    const { signal } = this.lifetime;
    this.waiting.add(handlers);
    if (this.step) handlers.progress?.({ text: this.step });
    try {
      this.finding ??= this.findEnvironment(signal).finally(() => {
        this.finding = this.step = undefined;
      });
      const environment = await this.finding;
      signal.throwIfAborted();
      if (!this.connection?.alive) this.connection = new Connection(environment);
      return this.connection;
    } finally {
      this.waiting.delete(handlers);
    }
  }

  private async findEnvironment(signal: AbortSignal): Promise<Environment> {
    if (process.env.FORAGE_PYTHON) return { python: process.env.FORAGE_PYTHON, extras: [] };
    const { readyEnvironment } = await import("./environment.ts");
    return readyEnvironment(signal, (text) => {
      this.step = text;
      for (const handlers of this.waiting) handlers.progress?.({ text });
    });
  }
}
