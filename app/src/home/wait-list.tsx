import { type ReactNode, useState } from "react";
import type { NoticeView } from "../../../core/contracts/views.ts";
import { Button } from "../ui/button.tsx";
import { WaitItem } from "./wait-item.tsx";

const PAGE_WAITS = 15;

const keyOf = ({ project, card }: NoticeView): string => `${project} ${card}`;

interface Props {
  waits: NoticeView[];
  /** This is shown if there is nothing to list. */
  empty: ReactNode;
  evidence?(wait: NoticeView): ReactNode;
}

/**
 * A wait that the person has interacted with stays after its answer, so that they see the result. It also keeps its
 * height, so that the next wait does not move under their finger.
 */
export function WaitList({ waits, empty, evidence }: Props): ReactNode {
  const [shown, setShown] = useState(PAGE_WAITS);
  const [touched, setTouched] = useState<ReadonlyMap<string, NoticeView>>(new Map());
  const open = new Set(waits.map(keyOf));
  const answered = [...touched.values()].filter((wait) => !open.has(keyOf(wait)));
  // A card also keeps its place if it waits again.
  const since = (wait: NoticeView): string => (touched.get(keyOf(wait)) ?? wait).at;
  const all = [...waits, ...answered].sort((a, b) => since(a).localeCompare(since(b)));
  const listed = all.slice(0, shown + answered.length);
  const touch = (wait: NoticeView): void =>
    setTouched((last) => (last.has(keyOf(wait)) ? last : new Map(last).set(keyOf(wait), wait)));

  if (all.length === 0) return empty;
  return (
    <div className="space-y-3">
      <ul className="space-y-3">
        {listed.map((wait) => (
          <li
            key={keyOf(wait)}
            className="grid grid-cols-1"
            onFocusCapture={() => touch(wait)}
            onClickCapture={({ currentTarget: row }) => {
              row.style.minHeight = `${row.getBoundingClientRect().height}px`;
              touch(wait);
            }}
          >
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
