import { defaultRangeExtractor, useWindowVirtualizer, type Virtualizer } from "@tanstack/react-virtual";
import { type RefObject, useCallback, useLayoutEffect, useState } from "react";
import type { Layout } from "./blocks.ts";

export const GAP_PX = 12;
const HEADING_PX = 36;
const ROW_PX = 20;
/** On a phone, the panel's bar covers this much. */
const BAR_PX = 48;
/** A diff this short is in the page whole, where the browser's own search finds all of it. */
const WHOLE_BLOCKS = 60;

/** Chooses the blocks that are in the page: those near the view, and `kept`, which has the focus. */
export function useBlocks(
  list: RefObject<HTMLElement | null>,
  { blocks }: Layout,
  kept: number,
): Virtualizer<Window, Element> {
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    const measure = (): void =>
      setTop(Math.round((list.current?.getBoundingClientRect().top ?? 0) + scrollY));
    const sizes = new ResizeObserver(measure);
    sizes.observe(document.body);
    measure();
    return () => sizes.disconnect();
  }, [list]);

  return useWindowVirtualizer({
    count: blocks.length,
    scrollMargin: top,
    scrollPaddingStart: BAR_PX,
    overscan: 3,
    getItemKey: useCallback(
      (index: number) => `${blocks[index]?.file.index} ${blocks[index]?.from}`,
      [blocks],
    ),
    estimateSize(index) {
      const { from = 0, to = 0 } = blocks[index] ?? {};
      return from < 0 ? GAP_PX + HEADING_PX : (to - from) * ROW_PX;
    },
    rangeExtractor: useCallback<typeof defaultRangeExtractor>(
      (range) =>
        blocks.length <= WHOLE_BLOCKS
          ? [...blocks.keys()]
          : [...new Set([...defaultRangeExtractor(range), kept])].sort((a, b) => a - b),
      [blocks, kept],
    ),
  });
}
