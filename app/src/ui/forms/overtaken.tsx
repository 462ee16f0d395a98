import type { ReactNode } from "react";
import { Button } from "../button.tsx";

interface Props {
  /** What has changed, and what it is now. */
  children: ReactNode;
  onDrop(): void;
  onKeep(): void;
}

/** Tells the person that what they are editing has changed, and lets them keep or drop their edit. */
export function Overtaken({ children, onDrop, onKeep }: Props): ReactNode {
  return (
    <section
      aria-label="Changed meanwhile"
      className="space-y-2 rounded-md border border-warn/40 bg-warn-soft px-3 py-2"
    >
      <div role="status" className="space-y-2">
        {children}
      </div>
      <div className="flex flex-wrap gap-2">
        <Button onClick={onDrop}>Drop my edit</Button>
        <Button onClick={onKeep}>Keep my edit</Button>
      </div>
    </section>
  );
}
