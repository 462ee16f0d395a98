import type { Slice } from "./slices.ts";
import type { LogSource } from "./source.ts";

/** Browsers cut an element off at 17 to 33 million pixels, and place things inexactly well before that. */
const TALLEST_PX = 4_000_000;
const PX_PER_UNIT = 0.3;
/** Any text that is left out gets this much room, so that there is always somewhere to scroll to. */
const LEAST_GAP_PX = 3000;

/**
 * The rendered slices, at their true heights, on a track that stands for the whole log. The rest of the track is a gap
 * above and a gap below, scaled to the text that they leave out. A usual virtual list would need the sum of all
 * heights, which is unknown here and can be far more than a browser allows.
 */
export class Sheet {
  slices: Slice[] = [];
  top = 0;
  height = 0;

  constructor(
    private readonly track: HTMLElement,
    private readonly element: HTMLElement,
    private readonly source: LogSource,
    /** This has to render synchronously. */
    private readonly render: (slices: Slice[]) => void,
  ) {}

  get start(): number {
    return this.slices[0]?.start ?? 0;
  }

  get end(): number {
    return this.slices.at(-1)?.end ?? 0;
  }

  get bottom(): number {
    return this.top + this.height;
  }

  gap(units: number): number {
    const scale = Math.min(PX_PER_UNIT, TALLEST_PX / this.source.length);
    return units > 0 ? LEAST_GAP_PX + Math.round(units * scale) : 0;
  }

  /** Where a slice begins on the track. */
  topOf(index: number): number {
    const child = this.element.children[index];
    return child instanceof HTMLElement ? this.top + child.offsetTop : this.bottom;
  }

  /** Shows the text between two offsets. What was there before stays where it was, unless `top` is given. */
  show(start: number, end: number, top?: number): void {
    const slices: Slice[] = [];
    for (let it = this.source.at(start); it; it = it.end < end ? this.source.at(it.end) : undefined)
      slices.push(it);
    if (slices.length !== this.slices.length || slices.some((it, index) => it !== this.slices[index])) {
      const shared = Math.max(this.start, slices[0]?.start ?? 0);
      const topOfShared = (): number => this.topOf(this.slices.findIndex((it) => it.end > shared));
      const before = topOfShared();
      this.slices = slices;
      this.render(slices);
      this.top += before - topOfShared();
    }
    this.moveTo(top ?? this.top);
  }

  moveTo(top: number): void {
    this.top = top;
    this.height = this.element.offsetHeight;
    this.element.style.top = `${top}px`;
    this.track.style.height = `${this.bottom + this.gap(this.source.length - this.end)}px`;
  }
}
