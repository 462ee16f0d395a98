import { Bot, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { JobDetail } from "../../../core/contracts/views.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Bullets, Scrolling } from "../ui/text.tsx";

/** The dashed frame is kept for what an agent says, so that it is never taken for the factory's evidence. */
export const AGENTS_FRAME = "space-y-2 rounded-lg border border-edge border-dashed bg-sunken px-4 py-3";

export function AgentsWords({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's fields
    <div role="group" aria-label={title} className={AGENTS_FRAME}>
      <p className="flex flex-wrap items-center gap-x-1.5">
        <Bot aria-hidden size={16} className="text-muted" />
        <span className="font-semibold">{title}</span>
        <span className="text-muted text-xs">in its own words, which nothing has checked</span>
      </p>
      {children}
    </div>
  );
}

export function Caveats({ caveats }: { caveats: string[] }): ReactNode {
  if (caveats.length === 0) return null;
  return (
    <div className="space-y-1 rounded-md border border-warn/40 bg-warn-soft px-3 py-2">
      <p className="flex items-center gap-1.5 font-medium text-warn">
        <TriangleAlert aria-hidden size={14} />
        To know before merging
      </p>
      <Bullets items={caveats} />
    </div>
  );
}

export function Report({ report }: Pick<JobDetail, "report">): ReactNode {
  if (!report) return null;
  const { summary, updates, caveats } = report;
  const texts = [...new Set([summary, ...updates.map((update) => `Later: ${update}`)])].filter(Boolean);
  if (texts.length + caveats.length === 0) return null;
  return (
    <AgentsWords title="The agent's report">
      {texts.length > 0 && (
        <Scrolling label="Summary" className="max-h-48">
          {texts.map((text) => (
            <Markdown key={text}>{text}</Markdown>
          ))}
        </Scrolling>
      )}
      <Caveats caveats={caveats} />
    </AgentsWords>
  );
}
