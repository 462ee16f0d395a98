import type { Sheet } from "./sheet.ts";
import type { LogSource } from "./source.ts";

/** How far the rendered slices reach past the view. Slices are removed at twice that distance. */
const MARGIN_PX = 700;
const NEAR_END_PX = 24;
const REST_MS = 200;
/** A log this short is rendered whole, so that the browser's own search finds all of it. */
const WHOLE_UNITS = 30_000;
const READ_AHEAD_UNITS = 32_000;

export interface ScrollState {
  /** True if the view has been scrolled away from the end. Otherwise it follows the end as the log grows. */
  away: boolean;
  /** True if the view is on text that has not arrived yet. */
  blank: boolean;
}

/** Keeps the rendered slices under the view. The browser scrolls: text moves one to one, and a gap to scale. */
export class Scrolling {
  #following = true;
  #lastTop = 0;
  #resting: number | undefined;

  constructor(
    private readonly view: HTMLElement,
    private readonly sheet: Sheet,
    private readonly source: LogSource,
    private readonly tell: (state: ScrollState) => void,
  ) {}

  get #toEnd(): number {
    return this.view.scrollHeight - this.view.clientHeight - this.view.scrollTop;
  }

  get #offSheet(): boolean {
    const { scrollTop, clientHeight } = this.view;
    return scrollTop + clientHeight < this.sheet.top || scrollTop > this.sheet.bottom;
  }

  /** Call it whenever the view has moved or changed its size, or text has arrived. */
  settle(): void {
    const { view, sheet, source } = this;
    if (source.length === 0) return;
    const moved = view.scrollTop - this.#lastTop;
    if (moved !== 0) this.#following = this.#toEnd < (moved > 0 ? NEAR_END_PX : 2);

    if (source.length <= WHOLE_UNITS) sheet.show(0, source.length, 0);
    else if (this.#following) this.#showEnd();
    else sheet.show(sheet.start, sheet.end);
    if (this.#following) view.scrollTop = view.scrollHeight;
    if (this.#offSheet) this.#seek();
    if (!this.#offSheet && source.length > WHOLE_UNITS) this.#fill();

    clearTimeout(this.#resting);
    const atEdge = sheet.start === 0 || sheet.top < 2 * MARGIN_PX;
    // Setting the position would interrupt a fling or a drag, so that waits until scrolling stops or room runs out.
    if (this.#following || atEdge) this.#rescale();
    else this.#resting = window.setTimeout(() => this.#rescale(), REST_MS);
    this.#lastTop = view.scrollTop;
    this.tell({ away: !this.#following && this.#toEnd >= NEAR_END_PX, blank: this.#offSheet });
  }

  jump(to: "start" | "end"): void {
    this.#following = to === "end";
    if (to === "start") this.view.scrollTop = 0;
    this.#lastTop = this.view.scrollTop;
    this.settle();
  }

  /** Keeps the view where it is, also if the log grows. */
  hold(): void {
    this.#following = false;
  }

  stop(): void {
    clearTimeout(this.#resting);
  }

  #showEnd(): void {
    const { sheet, source } = this;
    const { length } = source;
    if (sheet.end > 0 && length - sheet.end < WHOLE_UNITS) sheet.show(sheet.start, length);
    if (sheet.end < length) sheet.show(length - 1, length, sheet.gap(length));
  }

  /** Renders the text that the current position in a gap stands for. */
  #seek(): void {
    const { view, sheet, source } = this;
    const top = view.scrollTop;
    const past = top - sheet.bottom;
    const offset =
      top < sheet.top
        ? (sheet.start * top) / sheet.top
        : sheet.end + ((source.length - 1 - sheet.end) * past) / (past + this.#toEnd);
    const slice = source.at(Math.floor(offset));
    if (slice) sheet.show(slice.start, slice.end, top);
  }

  #fill(): void {
    const { view, sheet, source } = this;
    for (let grown = true; grown; ) {
      let { start, end } = sheet;
      for (let px = sheet.top - view.scrollTop + MARGIN_PX; px > 0; ) {
        const slice = source.at(start - 1);
        [start, px] = slice ? [slice.start, px - slice.px] : [start, 0];
      }
      for (let px = view.scrollTop + view.clientHeight + MARGIN_PX - sheet.bottom; px > 0; ) {
        const slice = source.at(end);
        [end, px] = slice ? [slice.end, px - slice.px] : [end, 0];
      }
      grown = start < sheet.start || end > sheet.end;
      if (grown) sheet.show(start, end);
    }
    const [above, below] = [
      view.scrollTop - 2 * MARGIN_PX,
      view.scrollTop + view.clientHeight + 2 * MARGIN_PX,
    ];
    const near = sheet.slices.filter((_, at) => sheet.topOf(at + 1) > above && sheet.topOf(at) < below);
    if (near.length < sheet.slices.length)
      sheet.show(near[0]?.start ?? sheet.start, near.at(-1)?.end ?? sheet.end);
    if (this.#following) return;
    source.at(Math.max(0, sheet.start - READ_AHEAD_UNITS));
    source.at(sheet.end + READ_AHEAD_UNITS);
  }

  /** Resizes the upper gap to scale, and scrolls by the same amount, so that nothing appears to move. */
  #rescale(): void {
    const { view, sheet } = this;
    const by = sheet.gap(sheet.start) - sheet.top;
    if (by === 0 || this.#offSheet) return;
    const top = view.scrollTop + by;
    sheet.moveTo(sheet.top + by);
    view.scrollTop = top;
    this.#lastTop = view.scrollTop;
  }
}
