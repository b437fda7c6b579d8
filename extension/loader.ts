/** Takes the editor's place while a `/web` command waits, so that Escape cancels it. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { CancellableLoader, Input } from "@earendil-works/pi-tui";
import { hints } from "./screens.ts";
import { plain } from "./text.ts";

/** Until then it looks like the empty editor, so that a quick answer comes without a flash. */
const QUIET_MS = 200;

export class Waiting {
  private readonly ctx: ExtensionContext;
  private readonly stop = new AbortController();
  /** Never drawn, since what is typed may be a key that is about to be asked for. */
  private readonly input = new Input();
  private readonly started = Date.now();
  private open?: { loader: CancellableLoader; close(): void };
  private ended = false;

  constructor(ctx: ExtensionContext, text: string) {
    this.ctx = ctx;
    this.show(text);
  }

  get signal(): AbortSignal {
    return this.stop.signal;
  }

  show(text: string): void {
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
        render: (width) => {
          const rule = theme.fg("border", "─".repeat(Math.max(1, width)));
          if (Date.now() - this.started < QUIET_MS) return [rule, "", rule];
          return [rule, ...loader.render(width).slice(1), ...hints(theme, width, "escape to cancel"), rule];
        },
        handleInput: (data) => {
          this.input.handleInput(data);
          loader.handleInput(data);
        },
        invalidate: () => loader.invalidate(),
      };
    });
  }

  /** Makes way for a question, and gives up what was typed. Further progress brings it back. */
  hide(): string {
    const typed = this.input.getValue();
    this.input.setValue("");
    this.open?.loader.dispose();
    this.open?.close();
    this.open = undefined;
    return typed;
  }

  end(): string {
    this.ended = true;
    return this.hide();
  }
}
