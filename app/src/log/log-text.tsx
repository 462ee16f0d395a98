import { ArrowDown } from "lucide-react";
import type { KeyboardEvent, MouseEvent, ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Refused } from "../ui/states.tsx";
import { LogSlice } from "./log-slice.tsx";
import type { LogRef } from "./source.ts";
import { useLog } from "./use-log.ts";

interface Props {
  log: LogRef;
  label: string;
  /** This class sets the maximum height. */
  className: string;
}

/** Give it a `key` for each log. */
export function LogText({ log, label, className }: Props): ReactNode {
  const { slices, refusal, away, blank, view, scrolling } = useLog(log);

  function pressed(event: KeyboardEvent): void {
    if (event.key !== "Home" && event.key !== "End") return;
    event.preventDefault();
    scrolling.current?.jump(event.key === "Home" ? "start" : "end");
  }

  function clicked({ target }: MouseEvent): void {
    if ((target as Element).closest("details:not([open]) > summary")) scrolling.current?.hold();
  }

  return (
    <div className="relative">
      {refusal && (
        <div className="p-2">
          <Refused refusal={refusal} />
        </div>
      )}
      <div
        ref={view}
        role="log"
        aria-label={label}
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        tabIndex={0}
        onKeyDown={pressed}
        onClick={clicked}
        className={`min-h-12 overflow-y-scroll -outline-offset-2 [overflow-anchor:none] ${className}`}
      >
        <div className="relative overflow-clip">
          <div className="absolute inset-x-0 pb-2">
            {slices?.map((slice) => (
              <LogSlice key={slice.start} slice={slice} headed={log.key === undefined} />
            ))}
          </div>
        </div>
      </div>
      {!refusal && (blank || !slices?.length) && (
        <p role="status" className="pointer-events-none absolute inset-0 grid place-items-center text-muted">
          {slices?.length === 0 ? "No output" : "Loading…"}
        </p>
      )}
      {away && (
        <div className="absolute right-5 bottom-3 rounded-md shadow-lg">
          <Button
            onClick={() => {
              scrolling.current?.jump("end");
              view.current?.focus({ preventScroll: true });
            }}
          >
            <ArrowDown aria-hidden size={14} />
            Follow the end
          </Button>
        </div>
      )}
    </div>
  );
}
