/** The browser of stored pages, searches and clones. */

import { type ExtensionContext, getSelectListTheme } from "@earendil-works/pi-coding-agent";
import { matchesKey, SelectList, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { reason } from "./errors.ts";
import { say } from "./host.ts";
import { plain } from "./render.ts";
import { type Ask, frame, type Notice } from "./screens.ts";

interface Source {
  id: string;
  label: string;
  description: string;
}

interface Listing {
  title: string;
  sources: Source[];
}

const VISIBLE_ROWS = 10;
const FRAME_ROWS = 12;

class Pager {
  private top = 0;
  private wrapped?: { width: number; lines: string[] };
  readonly title: string;
  private readonly text: string;

  constructor(title: string, text: string) {
    this.title = title;
    this.text = plain(text);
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
    this.top = Math.max(0, Math.min(this.top + step, (this.wrapped?.lines.length ?? 0) - height));
  }

  render(width: number, height: number): { body: string[]; place: string } {
    if (this.wrapped?.width !== width) {
      this.wrapped = { width, lines: wrapTextWithAnsi(this.text, Math.max(1, width - 4)) };
    }
    const { lines } = this.wrapped;
    const body = lines.slice(this.top, this.top + height).map((line) => `  ${line}`);
    return { body, place: `${this.top + 1}-${this.top + body.length} of ${lines.length}` };
  }
}

export async function browseSources(ctx: ExtensionContext, ask: Ask): Promise<void> {
  let listing = await ask<Listing>("sources");
  if (!listing.sources.length) return say(ctx, listing.title);
  await ctx.ui.custom<void>((tui, theme, keys, close) => {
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

    const makeList = (selected: number) => {
      const items = listing.sources.map(({ id, label, description }) => ({
        value: id,
        label: plain(label),
        description: plain(description),
      }));
      const made = new SelectList(items, VISIBLE_ROWS, getSelectListTheme(), {
        minPrimaryColumnWidth: 20,
        maxPrimaryColumnWidth: 44,
      });
      made.setSelectedIndex(selected);
      made.onCancel = () => close();
      made.onSelect = ({ value, label }) =>
        attempt(async () => {
          pager = new Pager(label, await ask<string>("source", { id: value }));
        });
      return made;
    };
    let list = makeList(0);

    const remove = (id: string) =>
      attempt(async () => {
        const index = listing.sources.findIndex((source) => source.id === id);
        listing = await ask<Listing>("remove", { id });
        if (!listing.sources.length) close();
        list = makeList(index);
        notice = { text: "Deleted.", tone: "success" };
      });

    return {
      render(width) {
        const hint = (text: string) => ["", theme.fg("dim", `  ${text}`)];
        if (!pager) {
          const body = [...list.render(width), ...hint("enter to view · d to delete · escape to close")];
          return frame(theme, width, listing.title, body, notice);
        }
        const { body, place } = pager.render(width, height());
        return frame(theme, width, pager.title, [
          ...body,
          ...hint(`${place} · ↑↓ space to scroll · escape to go back`),
        ]);
      },
      handleInput(data) {
        const confirming = doomed;
        const selected = list.getSelectedItem();
        doomed = notice = undefined;
        if (confirming) {
          if (matchesKey(data, "y")) void remove(confirming);
        } else if (pager) {
          if (keys.matches(data, "tui.select.cancel")) pager = undefined;
          else pager.scroll(data, height());
        } else if (selected && (matchesKey(data, "d") || matchesKey(data, "delete"))) {
          doomed = selected.value;
          notice = { text: "Delete it from disk? y to delete, any other key to keep it.", tone: "warning" };
        } else list.handleInput(data);
      },
      invalidate: () => list.invalidate(),
    };
  });
}
