import { Columns2, Monitor, Smartphone, SquareSplitHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Screen } from "../../../core/contracts/boxes/pictures.ts";
import type { PageView } from "../../../core/contracts/pages.ts";
import { inert } from "../../../core/formats/text.ts";
import { counted } from "../card/counted.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Prose, Scrolling } from "../ui/text.tsx";
import { SideBySide, Slider } from "./comparison.tsx";
import { Switch } from "./switch.tsx";

const states: Record<PageView["state"], [Tone, string]> = {
  broken: ["bad", "Broken"],
  changed: ["accent", "Changed"],
  new: ["accent", "New"],
  uncompared: ["warn", "Not compared"],
  failing: ["warn", "Failing"],
  unchanged: ["plain", "Looks the same"],
};

const screenOptions = {
  desktop: { name: "Desktop", icon: Monitor },
  phone: { name: "Phone", icon: Smartphone },
};

const layouts = [
  { key: "sides", name: "Side by side", icon: Columns2 },
  { key: "slider", name: "Slider", icon: SquareSplitHorizontal },
];

function ConsoleErrors({ page: { path, state, errors } }: { page: PageView }): ReactNode {
  if (errors.length === 0) return null;
  const title = counted(errors.length, state === "uncompared" ? "console error" : "new console error");
  return (
    <div className="space-y-1 bg-bad-soft px-4 py-2.5">
      <h3 className="font-medium text-bad">{title}</h3>
      <Scrolling label={`Console errors of ${path}`} className="max-h-40">
        {errors.map((error) => (
          <Prose key={error} className="font-mono text-xs">
            {error}
          </Prose>
        ))}
      </Scrolling>
    </div>
  );
}

/** One page, on the screen and in the layout that the reader picks. */
export function PageBox({ page }: { page: PageView }): ReactNode {
  const path = inert(page.path);
  const views = page.screens.filter(({ before, after }) => before || after);
  const [screen, setScreen] = useState(views.find(({ changed }) => changed)?.screen ?? "desktop");
  const [layout, setLayout] = useState("sides");
  const [isMarked, setMarked] = useState(true);
  const view = views.find((it) => it.screen === screen) ?? views[0];
  const hasBoth = view?.before && view.after;
  const Comparison = hasBoth && layout === "slider" ? Slider : SideBySide;
  const [tone, state] = states[page.state];
  return (
    <section aria-label={`Page ${path}`} className="box divide-y overflow-hidden">
      <div className="space-y-1.5 px-4 py-2.5">
        <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
          <div className="flex min-w-0 grow items-center gap-2">
            <h2 className="font-mono font-semibold">{path}</h2>
            <Badge tone={tone}>{state}</Badge>
          </div>
          {view && view.areas.length > 0 && (
            <label className="flex min-h-6 cursor-pointer items-center gap-1.5 text-muted text-xs">
              <input
                type="checkbox"
                checked={isMarked}
                onChange={(event) => setMarked(event.target.checked)}
                className="accent-fuchsia-600"
              />
              Mark changes
            </label>
          )}
          {hasBoth && <Switch label="Layout" options={layouts} chosen={layout} onChange={setLayout} />}
          {view && (
            <Switch<Screen>
              label="Screen"
              options={views.map(({ screen: key, changed }) => ({ key, changed, ...screenOptions[key] }))}
              chosen={view.screen}
              onChange={setScreen}
            />
          )}
        </div>
        {page.notes.length > 0 && <Prose className="text-muted">{page.notes.join(" ")}</Prose>}
      </div>
      <ConsoleErrors page={page} />
      {view && (
        <Comparison
          key={view.screen}
          label={`${path} on a ${view.screen}`}
          view={view}
          marked={isMarked ? view.areas : []}
        />
      )}
    </section>
  );
}
