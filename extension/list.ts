/** A list that typing filters. pi's own lists match only a label, and cut the values off a narrow screen. */

import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { getKeybindings, Input, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { LIST_ROWS, paragraph } from "./screens.ts";
import { plain } from "./text.ts";

export interface Item {
  id: string;
  label: string;
  /** The second column. */
  tail: string;
  /** Shown for the item under the cursor. */
  help?: string;
  tone?: ThemeColor;
}

const FILTER_FROM = 8;
const WIDEST_LABEL = 30;

export class List {
  onSelect?: (item: Item) => void;
  onCancel?: () => void;
  private readonly theme: Theme;
  private readonly input = new Input();
  /** Which column keeps its width on a narrow screen. */
  private readonly keep: "label" | "tail";
  private items: Item[] = [];
  private matching: Item[] = [];
  private cursor = 0;
  private height = LIST_ROWS;

  constructor(theme: Theme, items: Item[], keep: "label" | "tail", selected?: string) {
    this.theme = theme;
    this.keep = keep;
    this.input.focused = true;
    this.update(items, selected);
  }

  get selected(): Item | undefined {
    return this.matching[this.cursor];
  }

  /** Keeps the filter, and the cursor on its item or else in its place. */
  update(items: Item[], selected = this.selected?.id): void {
    this.items = items;
    this.matching = this.filtered();
    const index = this.matching.findIndex((item) => item.id === selected);
    this.cursor = index < 0 ? Math.max(0, Math.min(this.cursor, this.matching.length - 1)) : index;
  }

  handleInput(data: string): void {
    const keys = getKeybindings();
    const last = Math.max(0, this.matching.length - 1);
    if (keys.matches(data, "tui.select.up")) this.cursor = this.cursor ? this.cursor - 1 : last;
    else if (keys.matches(data, "tui.select.down")) this.cursor = this.cursor < last ? this.cursor + 1 : 0;
    else if (keys.matches(data, "tui.select.pageUp")) this.cursor = Math.max(0, this.cursor - this.height);
    else if (keys.matches(data, "tui.select.pageDown"))
      this.cursor = Math.min(last, this.cursor + this.height);
    else if (keys.matches(data, "tui.select.cancel")) this.onCancel?.();
    else if (keys.matches(data, "tui.select.confirm")) this.selected && this.onSelect?.(this.selected);
    else {
      const before = this.input.getValue();
      this.input.handleInput(data);
      if (this.input.getValue() === before) return;
      this.matching = this.filtered();
      this.cursor = 0;
    }
  }

  render(width: number, height: number): string[] {
    this.height = height;
    const { theme, matching, cursor } = this;
    const top = Math.max(0, Math.min(cursor - Math.floor(height / 2), matching.length - height));
    const visible = matching.slice(top, top + height);
    const labelWidth = this.labelWidth(visible, width - 4);
    const rows = visible.map((item) => {
      const chosen = item === this.selected;
      const label = truncateToWidth(plain(item.label), labelWidth, "…", true);
      const tail = theme.fg(item.tone ?? "muted", plain(item.tail));
      return `${chosen ? theme.fg("accent", `→ ${label}`) : `  ${label}`}  ${tail}`;
    });
    const typed = this.input.getValue();
    const filter = typed ? this.input.render(Math.max(4, width - 2)) : [theme.fg("dim", "> type to filter")];
    const help = this.selected?.help;
    return [
      ...(typed || this.items.length >= FILTER_FROM ? [`  ${filter[0]}`] : []),
      ...(rows.length ? rows : [theme.fg("muted", "  Nothing matches.")]),
      ...(matching.length > height ? [theme.fg("dim", `  ${cursor + 1} of ${matching.length}`)] : []),
      ...(help ? ["", ...paragraph(theme, width, { text: help, tone: "muted" })] : []),
    ];
  }

  private labelWidth(visible: Item[], room: number): number {
    const widest = (texts: string[]) => Math.max(0, ...texts.map(visibleWidth));
    if (this.keep === "label") {
      const labels = widest(this.items.map((item) => item.label));
      return Math.max(1, Math.min(labels, WIDEST_LABEL, Math.ceil(room * 0.6)));
    }
    return Math.max(Math.ceil(room * 0.4), room - widest(visible.map((item) => item.tail)), 1);
  }

  /** Items that hold every typed word: starting a word of the label, in the label, the id or tail, the help. */
  private filtered(): Item[] {
    const simple = (text: string) => text.toLowerCase().replaceAll("_", " ");
    const words = simple(this.input.getValue()).split(/\s+/).filter(Boolean);
    if (!words.length) return this.items;
    const holds = (...texts: string[]) => words.every((word) => simple(texts.join(" ")).includes(word));
    return [
      ...new Set([
        ...this.items.filter(({ label }) => words.every((word) => simple(` ${label}`).includes(` ${word}`))),
        ...this.items.filter(({ label }) => holds(label)),
        ...this.items.filter(({ id, label, tail }) => holds(label, id, tail)),
        ...this.items.filter(({ id, label, tail, help = "" }) => holds(label, id, tail, help)),
      ]),
    ];
  }
}
