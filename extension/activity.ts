/** The live list of requests above the editor. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Core, say } from "./host.ts";
import { lines } from "./render.ts";
import { above } from "./screens.ts";
import { plain } from "./text.ts";

interface Row {
  text: string;
  tone: "accent" | "success" | "error" | "muted";
}

const WIDGET_KEY = "forage-activity";
const POLL_MS = 250;
const NOTHING: Row[] = [{ text: "No requests yet.", tone: "muted" }];

export class ActivityPanel {
  private readonly core: Core;
  private timer?: NodeJS.Timeout;
  private shown = "";

  constructor(core: Core) {
    this.core = core;
  }

  async toggle(ctx: ExtensionContext): Promise<void> {
    if (ctx.mode !== "tui") return say(ctx, (await this.rows()).map((row) => row.text).join("\n"));
    if (this.timer) {
      this.stop();
      return ctx.ui.setWidget(WIDGET_KEY, undefined);
    }
    const poll = async () => {
      const timer = this.timer;
      const rows = await this.rows();
      if (timer !== this.timer) return;
      this.draw(ctx, rows);
      timer?.refresh();
    };
    this.timer = setTimeout(poll, POLL_MS).unref();
    await poll();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.shown = "";
    above.rows = 0;
  }

  /** Looking must not start Python. */
  private async rows(): Promise<Row[]> {
    const { worker } = this.core;
    const rows = worker.running ? await worker.request<Row[]>("activity", {}).catch(() => []) : [];
    return rows.length ? rows : NOTHING;
  }

  private draw(ctx: ExtensionContext, rows: Row[]): void {
    const state = JSON.stringify(rows);
    if (state === this.shown) return;
    this.shown = state;
    above.rows = rows.length + 2;
    ctx.ui.setWidget(WIDGET_KEY, (_tui, theme) =>
      lines(() => [
        ` ${theme.bold("Web activity")}  ${theme.fg("dim", "alt+w to hide")}`,
        ...rows.map(({ text, tone }) => ` ${theme.fg(tone, plain(text))}`),
      ]),
    );
  }
}
