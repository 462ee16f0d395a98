import { ChevronsLeftRight } from "lucide-react";
import { type PointerEvent, type ReactNode, useEffect, useRef, useState } from "react";
import type { Area, KeptPicture, ScreenView } from "../../../core/contracts/pages.ts";
import { filePath } from "../../../core/formats/links.ts";
import { Outlines, Picture } from "./picture.tsx";

interface Props {
  /** Names the page and the screen. */
  label: string;
  view: ScreenView;
  marked: Area[];
}

const widths = { desktop: { one: "max-w-4xl", two: "" }, phone: { one: "max-w-80", two: "max-w-2xl" } };

/** Both pictures scroll together, and begin where the first change is. The keyboard scrolls it from a caption. */
function Frame({ label, children }: { label: string; children: ReactNode }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const [outer, area] = [frame.current, frame.current?.querySelector("[data-changed-area]")];
    if (!outer || !area) return;
    const top = area.getBoundingClientRect().top - outer.getBoundingClientRect().top;
    if (top > outer.clientHeight * 0.75) outer.scrollTop += top - outer.clientHeight / 3;
  }, []);
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's fields
    <div
      ref={frame}
      role="group"
      aria-label={label}
      className="isolate max-h-[75vh] overflow-y-auto bg-sunken px-3 pb-3 -outline-offset-2 sm:px-4 sm:pb-4"
    >
      {children}
    </div>
  );
}

function Caption({ side, picture, label }: { side: string; picture: KeptPicture; label: string }): ReactNode {
  return (
    <a
      href={filePath(picture.file)}
      target="_blank"
      rel="noreferrer"
      aria-label={`${side}: ${label}, in full size`}
      className="rounded py-2 font-medium text-muted text-xs -outline-offset-2 hover:text-ink hover:underline"
    >
      {side}
    </a>
  );
}

const CAPTIONS = "sticky top-0 z-10 flex justify-between bg-sunken";
const SHEET = "relative overflow-clip rounded-md border border-edge bg-surface shadow-sm";

export function SideBySide({ label, view: { screen, before, after }, marked }: Props): ReactNode {
  const sides = Object.entries({ Before: before, After: after }).flatMap(([side, picture]) =>
    picture ? { side, picture } : [],
  );
  const layout = sides.length === 2 ? `grid-cols-2 ${widths[screen].two}` : widths[screen].one;
  return (
    <Frame label={label}>
      <div className={`mx-auto grid gap-3 sm:gap-4 ${layout}`}>
        {sides.map(({ side, picture }) => (
          <div key={side} className="min-w-0">
            <div className={CAPTIONS}>
              <Caption side={side} picture={picture} label={label} />
            </div>
            <div className={SHEET}>
              <Picture picture={picture} alt={`${side}: ${label}`} />
              {picture === after && <Outlines areas={marked} on={picture} />}
            </div>
          </div>
        ))}
      </div>
    </Frame>
  );
}

export function Slider({ label, view: { screen, before, after }, marked }: Props): ReactNode {
  const [split, setSplit] = useState(50);
  if (!before || !after) return null;
  // A range input would need its thumb to be hit on some phones, so it only serves the keyboard.
  function drag({ buttons, clientX, currentTarget }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    if (buttons === 1) setSplit(Math.min(100, Math.max(0, (100 * (clientX - left)) / width)));
  }
  return (
    <Frame label={label}>
      <div className={`mx-auto ${widths[screen].one}`}>
        <div className={CAPTIONS}>
          <Caption side="Before" picture={before} label={label} />
          <Caption side="After" picture={after} label={label} />
        </div>
        <div
          onPointerDown={drag}
          onPointerMove={drag}
          className={`group grid cursor-ew-resize touch-pan-y select-none ${SHEET}`}
        >
          <div className="col-start-1 row-start-1 self-start">
            <Picture picture={after} alt={`After: ${label}`} />
          </div>
          <div
            className="col-start-1 row-start-1 bg-surface"
            style={{ clipPath: `inset(0 ${100 - split}% 0 0)` }}
          >
            <Picture picture={before} alt={`Before: ${label}`} />
          </div>
          <div className="absolute inset-x-0 top-0" style={{ aspectRatio: after.width / after.height }}>
            <Outlines areas={marked} on={after} />
          </div>
          <div
            className="pointer-events-none absolute inset-y-0 -ml-px w-0.5 bg-accent pt-24 pb-4"
            style={{ left: `${split}%` }}
          >
            <span className="sticky top-32 -ml-[15px] grid size-8 place-items-center rounded-full bg-accent text-surface shadow-md outline-accent outline-offset-2 group-has-focus-visible:outline-2">
              <ChevronsLeftRight aria-hidden className="size-4" />
            </span>
          </div>
          <input
            type="range"
            aria-label={`Slide between before and after: ${label}`}
            aria-valuetext={`${Math.round(split)}% before`}
            value={split}
            onChange={(event) => setSplit(event.target.valueAsNumber)}
            className="pointer-events-none absolute inset-0 size-full opacity-0"
          />
        </div>
      </div>
    </Frame>
  );
}
