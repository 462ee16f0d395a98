import type { ReactNode } from "react";
import { inert } from "../../../core/formats/text.ts";
import { Mark, type MarkKind } from "../ui/mark.tsx";
import { Prose } from "../ui/text.tsx";

interface Item {
  mark: MarkKind;
  name: string;
  detail?: string | null;
  extra?: ReactNode;
  below?: ReactNode;
}

export function Checklist({ items }: { items: Item[] }): ReactNode {
  return (
    <ul className="box space-y-2 px-4 py-3 empty:hidden">
      {items.map(({ mark, name, detail, extra, below }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: names can repeat, and rows have no state
        <li key={index} className="space-y-2">
          <div className="flex gap-2">
            <Mark kind={mark} />
            <div className="min-w-0 grow">
              {inert(name)}
              {detail && <Prose className="text-muted">{detail}</Prose>}
            </div>
            {extra}
          </div>
          {below}
        </li>
      ))}
    </ul>
  );
}
