import { type ReactNode, useEffect, useRef, useState } from "react";
import type { NoticeView } from "../../../core/contracts/views.ts";
import { Button } from "../ui/button.tsx";
import { WaitItem } from "./wait-item.tsx";

const PAGE_WAITS = 15;
const SETTLE_MS = 600;

const keyOf = ({ project, card }: NoticeView): string => `${project} ${card}`;

/** True for a moment after rows have moved up. A click that was meant for one card must not merge the next. */
function useSettling(keys: string[]): boolean {
  const order = keys.map((key) => `${key}\n`).join("");
  const last = useRef(order);
  const [until, setUntil] = useState(0);
  useEffect(() => {
    if (!order.startsWith(last.current)) setUntil(Date.now() + SETTLE_MS);
    last.current = order;
  }, [order]);
  useEffect(() => {
    const timer = setTimeout(setUntil, until - Date.now(), 0);
    return () => clearTimeout(timer);
  }, [until]);
  return until > 0;
}

interface Props {
  waits: NoticeView[];
  /** Stands where there is nothing to list. */
  empty: ReactNode;
  evidence?(wait: NoticeView): ReactNode;
}

/** A wait that the person has had a hand on stays after its answer, so that they see what came of it. */
export function WaitList({ waits, empty, evidence }: Props): ReactNode {
  const [shown, setShown] = useState(PAGE_WAITS);
  const [touched, setTouched] = useState<ReadonlyMap<string, NoticeView>>(new Map());
  const open = new Set(waits.map(keyOf));
  const answered = [...touched.values()].filter((wait) => !open.has(keyOf(wait)));
  // A card also keeps its place if it waits again.
  const since = (wait: NoticeView): string => (touched.get(keyOf(wait)) ?? wait).at;
  const all = [...waits, ...answered].sort((a, b) => since(a).localeCompare(since(b)));
  const listed = all.slice(0, shown + answered.length);
  const settling = useSettling(listed.map(keyOf));
  const touch = (wait: NoticeView): void =>
    setTouched((last) => (last.has(keyOf(wait)) ? last : new Map(last).set(keyOf(wait), wait)));

  if (all.length === 0) return empty;
  return (
    <div className="space-y-3">
      <ul className={`space-y-3 ${settling ? "pointer-events-none" : ""}`}>
        {listed.map((wait) => (
          <li key={keyOf(wait)} onFocusCapture={() => touch(wait)} onClickCapture={() => touch(wait)}>
            <WaitItem notice={wait}>{evidence?.(wait)}</WaitItem>
          </li>
        ))}
      </ul>
      <div className="flex gap-2 empty:hidden">
        {all.length > listed.length && (
          <Button onClick={() => setShown(shown + PAGE_WAITS)}>
            Show more ({all.length - listed.length} left)
          </Button>
        )}
        {answered.length > 0 && <Button onClick={() => setTouched(new Map())}>Clear the answered</Button>}
      </div>
    </div>
  );
}
