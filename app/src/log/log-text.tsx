import { memo, type ReactNode, type UIEvent, useLayoutEffect, useRef, useState } from "react";
import type { LogChunk } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { Button } from "../ui/button.tsx";
import { Empty, Loading, Refused } from "../ui/states.tsx";
import type { LogRef } from "./pages.ts";
import type { Tail } from "./tail.ts";
import { useLog } from "./use-log.ts";

const NEAR_END_PX = 24;

const Chunk = memo(function Chunk({ chunk, opensStep }: { chunk: LogChunk; opensStep: boolean }): ReactNode {
  return (
    <>
      {opensStep && <b className="mt-3 block text-accent first:mt-0">{inert(chunk.name)}</b>}
      <span>{inert(chunk.text)}</span>
    </>
  );
});

function Scroller({ tail }: { tail: Tail }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  // A reader who scrolls up keeps the text that they are reading, however fast the log moves on.
  const [held, setHeld] = useState<Tail | null>(null);
  const { chunks, cut } = held ?? tail;

  useLayoutEffect(() => {
    if (!held && tail.chunks.length > 0) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [held, tail]);

  function scrolled({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: UIEvent): void {
    setHeld(scrollHeight - scrollTop - clientHeight < NEAR_END_PX ? null : (held ?? tail));
  }

  return (
    <div className="relative space-y-2">
      {cut && <p className="text-muted text-xs">Only the end is shown. The download has all of it.</p>}
      <div
        ref={scroller}
        role="log"
        aria-label="Log"
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        tabIndex={0}
        onScroll={scrolled}
        className="box max-h-[65dvh] min-h-40 overflow-auto whitespace-pre-wrap p-3 font-mono text-xs leading-5 [overflow-anchor:none]"
      >
        {chunks.map((chunk, index) => (
          <Chunk key={chunk.id} chunk={chunk} opensStep={chunk.key !== chunks[index - 1]?.key} />
        ))}
      </div>
      {held && (
        <div className="absolute right-5 bottom-3">
          <Button onClick={() => setHeld(null)}>Follow the end</Button>
        </div>
      )}
    </div>
  );
}

export function LogText({ log }: { log: LogRef }): ReactNode {
  const { tail, refusal } = useLog(log);
  return (
    <>
      <Refused refusal={refusal} />
      {!tail && !refusal && <Loading />}
      {tail && (tail.chunks.length > 0 ? <Scroller tail={tail} /> : <Empty title="No output so far" />)}
    </>
  );
}
