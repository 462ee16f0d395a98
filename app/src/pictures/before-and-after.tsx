import { type ReactNode, useState } from "react";
import { short } from "../../../core/contracts/card.ts";
import { type PageView, type PreviewCheck, pageStates } from "../../../core/contracts/pages.ts";
import { inert } from "../../../core/formats/text.ts";
import { asSentence } from "../../../core/policy/pages/findings.ts";
import { useLive } from "../api/use-live.ts";
import { counted } from "../card/counted.ts";
import type { JobRef } from "../card/job-ref.ts";
import { LogText } from "../log/log-text.tsx";
import { Pending } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";
import { PageBox } from "./page-box.tsx";

const isQuiet = ({ state, errors }: PageView): boolean => state === "unchanged" && errors.length === 0;

function Trouble({ check: { problem, untaken, key }, of }: { check: PreviewCheck; of: JobRef }): ReactNode {
  return (
    <div className="space-y-2 rounded-lg border border-bad/40 bg-bad-soft px-4 py-3">
      {[problem, untaken].map((text) => text && <Prose key={text}>{asSentence(text)}</Prose>)}
      {problem && (
        <div className="overflow-hidden rounded-md border bg-sunken">
          <LogText log={{ ...of, key }} label="Output of the preview" className="max-h-64" />
        </div>
      )}
    </div>
  );
}

function Unchanged({ pages }: { pages: PageView[] }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (pages.length === 0) return null;
  return (
    <details className="group/fold space-y-4" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="box flex list-none items-baseline gap-2 px-4 py-2.5 hover:bg-sunken">
        <span aria-hidden className="text-muted group-open/fold:rotate-90">
          ›
        </span>
        <span className="shrink-0 font-medium">{counted(pages.length, "unchanged page")}</span>
        <span className="truncate font-mono text-muted text-xs">
          {inert(pages.map(({ path }) => path).join(", "))}
        </span>
      </summary>
      {isOpen && pages.map((page) => <PageBox key={page.path} page={page} />)}
    </details>
  );
}

interface Props {
  of: JobRef;
  baseBranch: string | null;
  check: PreviewCheck;
}

/** Give it a `key` that changes with the check, since it reads the pictures only once. */
export function BeforeAndAfter({ of, baseBranch, check }: Props): ReactNode {
  const live = useLive("card.pages", { project: of.project, card: of.card });
  if (!live.data) return <Pending live={live} />;
  const { base, commit, pages } = live.data;
  const shown = pages
    .filter((page) => !isQuiet(page))
    .toSorted((a, b) => pageStates.indexOf(a.state) - pageStates.indexOf(b.state));
  const isTroubled = check.problem !== null || check.untaken !== null;
  return (
    <div className="space-y-4">
      {isTroubled && <Trouble check={check} of={of} />}
      <div className="flex flex-wrap items-baseline justify-between gap-x-4 gap-y-1 empty:hidden">
        {!isTroubled && <Prose>{check.summary}</Prose>}
        {base && commit && pages.length > 0 && (
          <p className="text-muted text-xs">
            Before is {inert(baseBranch ?? "the base")} at <code>{short(base)}</code>, and after is{" "}
            <code>{short(commit)}</code>
          </p>
        )}
      </div>
      {pages.length === 0 && !isTroubled && <p className="text-muted">Its pictures are no longer kept.</p>}
      {shown.map((page) => (
        <PageBox key={page.path} page={page} />
      ))}
      <Unchanged pages={pages.filter(isQuiet)} />
    </div>
  );
}
