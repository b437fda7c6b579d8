/** Takes the editor's place while a `/web` command waits, so that Escape cancels it. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { CancellableLoader } from "@earendil-works/pi-tui";
import { hints } from "./screens.ts";
import { plain } from "./text.ts";

/** A quicker answer is shown without a flash of the loader. */
const QUIET_MS = 200;

export class Waiting {
  private readonly ctx: ExtensionContext;
  private readonly stop = new AbortController();
  private timer?: NodeJS.Timeout;
  private open?: { loader: CancellableLoader; close(): void };
  private ended = false;

  /** `starting`: Python is not running, so the wait may be long and typing must not begin. */
  constructor(ctx: ExtensionContext, starting: boolean) {
    this.ctx = ctx;
    if (starting) this.show("Starting forage");
    else this.timer = setTimeout(() => this.show("Working"), QUIET_MS);
  }

  get signal(): AbortSignal {
    return this.stop.signal;
  }

  show(text: string): void {
    clearTimeout(this.timer);
    if (this.ended || this.ctx.mode !== "tui") return;
    if (this.open) {
      this.open.loader.setMessage(plain(text));
      return;
    }
    void this.ctx.ui.custom<void>((tui, theme, _keys, close) => {
      const paint = (tone: "accent" | "muted") => (part: string) => theme.fg(tone, part);
      const loader = new CancellableLoader(tui, paint("accent"), paint("muted"), plain(text));
      loader.onAbort = () => this.stop.abort();
      this.open = { loader, close };
      return {
        render(width) {
          const rule = theme.fg("border", "─".repeat(Math.max(1, width)));
          return [rule, ...loader.render(width).slice(1), ...hints(theme, width, "escape to cancel"), rule];
        },
        handleInput: (data) => loader.handleInput(data),
        invalidate: () => loader.invalidate(),
      };
    });
  }

  /** Makes way for a question. Further progress brings it back. */
  hide(): void {
    clearTimeout(this.timer);
    this.open?.loader.dispose();
    this.open?.close();
    this.open = undefined;
  }

  end(): void {
    this.ended = true;
    this.hide();
  }
}
