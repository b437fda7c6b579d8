/** The browser of stored pages, searches and clones. */

import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@earendil-works/pi-tui";
import { type Block, drawBlocks } from "./blocks.ts";
import { reason } from "./errors.ts";
import { type Item, List } from "./list.ts";
import { type Ask, fitted, frame, hints, type Notice } from "./screens.ts";

interface Listing {
  title: string;
  sources: Item[];
}

const FRAME_ROWS = 12;

class Pager {
  private top = 0;
  private drawn?: { width: number; lines: string[] };
  readonly title: string;
  private readonly blocks: Block[];

  constructor(title: string, blocks: Block[]) {
    this.title = title;
    this.blocks = blocks;
  }

  scroll(data: string, height: number): void {
    const steps = [
      ["up", -1],
      ["down", 1],
      ["pageUp", -height],
      ["pageDown", height],
      ["space", height],
      ["home", -Infinity],
      ["end", Infinity],
    ] as const;
    const step = steps.find(([key]) => matchesKey(data, key))?.[1] ?? 0;
    this.top = Math.max(0, Math.min(this.top + step, (this.drawn?.lines.length ?? 0) - height));
  }

  render(theme: Theme, width: number, height: number): string[] {
    if (this.drawn?.width !== width) {
      this.drawn = { width, lines: drawBlocks(this.blocks, theme, Math.max(1, width - 4)) };
    }
    const { lines } = this.drawn;
    this.top = Math.max(0, Math.min(this.top, lines.length - height));
    const body = lines.slice(this.top, this.top + height).map((line) => `  ${line}`);
    const place = `${this.top + 1}-${this.top + body.length} of ${lines.length}`;
    return [...body, ...hints(theme, width, place, "↑↓ space to scroll", "escape to go back")];
  }
}

export async function browseSources(
  ctx: ExtensionContext,
  ask: Ask,
  print: (text: string) => void,
): Promise<void> {
  let listing = await ask<Listing>("sources");
  if (!listing.sources.length) return print(listing.title);
  await ctx.ui.custom<void>((tui, theme, keys, close) => {
    const list = new List(theme, listing.sources, "tail");
    let notice: Notice | undefined;
    let pager: Pager | undefined;
    let doomed: string | undefined;
    const height = () => Math.max(3, tui.terminal.rows - FRAME_ROWS);

    const attempt = (work: () => Promise<void>) =>
      work()
        .catch((error) => {
          notice = { text: reason(error), tone: "error" };
        })
        .finally(() => tui.requestRender());

    list.onCancel = () => close();
    list.onSelect = ({ id, label }) =>
      attempt(async () => {
        pager = new Pager(label.trim(), await ask<Block[]>("source", { id }, {}));
      });

    const remove = (id: string) =>
      attempt(async () => {
        listing = await ask<Listing>("remove", { id }, {});
        if (!listing.sources.length) close();
        list.update(listing.sources);
        notice = { text: "Deleted.", tone: "success" };
      });

    return {
      render(width) {
        if (pager) return frame(theme, width, pager.title, pager.render(theme, width, height()));
        const keyHints = hints(theme, width, "enter to view", "ctrl+d to delete", "escape to close");
        return fitted(tui, (rows) =>
          frame(theme, width, listing.title, [...list.render(width, rows), ...keyHints], notice),
        );
      },
      handleInput(data) {
        const confirming = doomed;
        doomed = notice = undefined;
        if (confirming) {
          if (matchesKey(data, "y")) void remove(confirming);
        } else if (pager) {
          if (keys.matches(data, "tui.select.cancel")) pager = undefined;
          else pager.scroll(data, height());
        } else if (list.selected && (matchesKey(data, "ctrl+d") || matchesKey(data, "delete"))) {
          doomed = list.selected.id;
          notice = { text: "Delete it from disk? y to delete, any other key to keep it.", tone: "warning" };
        } else list.handleInput(data);
      },
      invalidate() {},
    };
  });
}
