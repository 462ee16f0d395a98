import { type RefObject, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { asRefusal } from "../api/call.ts";
import { follow } from "../api/follow.ts";
import { Scrolling, type ScrollState } from "./scrolling.ts";
import { Sheet } from "./sheet.ts";
import type { Slice } from "./slices.ts";
import { type LogRef, LogSource } from "./source.ts";

const RETRY_MS = 5000;

interface Log extends ScrollState {
  /** Null until the first answer. */
  slices: Slice[] | null;
  refusal?: Refusal;
  /** The ref for the element that scrolls. Its child is the track, and the track's child holds the slices. */
  view: RefObject<HTMLDivElement | null>;
  scrolling: RefObject<Scrolling | null>;
}

/** Returns the part of a log that is in view. The view starts at the end, and follows the log as it grows. */
export function useLog({ project, card, job, key }: LogRef): Log {
  const view = useRef<HTMLDivElement>(null);
  const scrolling = useRef<Scrolling>(null);
  const [slices, setSlices] = useState<Slice[] | null>(null);
  const [refusal, setRefusal] = useState<Refusal>();
  const [away, setAway] = useState(false);
  const [blank, setBlank] = useState(false);

  useEffect(() => {
    const scroller = view.current;
    const track = scroller?.firstElementChild;
    const element = track?.firstElementChild;
    if (!scroller || !(track instanceof HTMLElement) || !(element instanceof HTMLElement)) return;
    const life = new AbortController();
    const settle = (): void => void (life.signal.aborted || moving.settle());
    const source = new LogSource({ project, card, job, key }, settle, (error) => {
      setRefusal(asRefusal(error));
      setTimeout(reading.again, RETRY_MS);
    });
    const sheet = new Sheet(track, element, source, (shown) => {
      const hadFocus = element.contains(document.activeElement);
      flushSync(() => setSlices(shown));
      if (hadFocus && !element.contains(document.activeElement)) scroller.focus({ preventScroll: true });
    });
    const moving = new Scrolling(scroller, sheet, source, (state) => {
      setAway(state.away);
      setBlank(state.blank);
    });
    scrolling.current = moving;
    const reading = follow({
      async read() {
        await source.update();
        setRefusal(undefined);
        if (source.length === 0) setSlices([]);
        settle();
      },
      refused: setRefusal,
      matters: (signal) => signal.topic === "log" && signal.project === project && signal.card === card,
    });
    // Changing sizes inside the observer's own callback is reported as an error.
    const sizes = new ResizeObserver(() => requestAnimationFrame(settle));
    sizes.observe(element);
    sizes.observe(scroller);
    scroller.addEventListener("scroll", settle, { passive: true, signal: life.signal });
    return () => {
      life.abort();
      sizes.disconnect();
      reading.stop();
      moving.stop();
    };
  }, [project, card, job, key]);

  return { slices, refusal, away, blank, view, scrolling };
}
