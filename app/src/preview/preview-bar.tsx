import { ExternalLink, MonitorPlay } from "lucide-react";
import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import { activeStates, type PreviewState, type PreviewView } from "../../../core/contracts/previews.ts";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import type { Live } from "../api/use-live.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { OutsideLink } from "../ui/link.tsx";
import { Remedy } from "../ui/remedy.tsx";
import { Refused } from "../ui/states.tsx";
import { Scrolling } from "../ui/text.tsx";

const badges: Record<PreviewState, { label: string; tone: Tone }> = {
  starting: { label: "Starting", tone: "accent" },
  running: { label: "Running", tone: "good" },
  stopped: { label: "Stopped", tone: "plain" },
  failed: { label: "Failed", tone: "bad" },
};

interface Props {
  project: string;
  card: number;
  live: Live<PreviewView>;
}

/** The tab is opened before the link is asked for, or a browser would take it for a pop-up. */
async function openInTab(project: string, card: number): Promise<void> {
  const tab = window.open("", "_blank");
  // The agent's page must get no hold on this one.
  if (tab) tab.opener = null;
  try {
    const { url } = await call("preview", { project, card });
    tab?.location.replace(url);
  } catch (error) {
    tab?.close();
    throw error;
  }
}

export function PreviewBar({ project, card, live: { data: preview, reload } }: Props): ReactNode {
  const { busy, refusal, attempt } = useAttempt(reload);
  if (!preview?.available) return null;
  const { state, commit, url, reason, log } = preview;
  const isActive = state !== null && activeStates.includes(state);
  return (
    <section aria-label="Preview" className="box space-y-2 px-4 py-2.5">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <h2 className="flex items-center gap-2 font-semibold">
          <MonitorPlay aria-hidden className="size-4 text-muted" />
          Preview
        </h2>
        <p role="status" className="mr-auto flex flex-wrap items-center gap-x-3 text-muted">
          {state ? (
            <Badge tone={badges[state].tone}>{badges[state].label}</Badge>
          ) : (
            "Try this change in a fresh box."
          )}
          {isActive && commit && <code className="text-xs">{short(commit)}</code>}
          {isActive && <OutsideLink url={url}>Link for your team</OutsideLink>}
        </p>
        {isActive && (
          <Button disabled={busy} onClick={() => attempt(() => call("preview.stop", { project, card }))}>
            Stop preview
          </Button>
        )}
        <Button disabled={busy} onClick={() => attempt(() => openInTab(project, card))}>
          Open preview
          <ExternalLink aria-hidden className="size-3.5" />
        </Button>
      </div>
      {reason && (
        <Remedy quotes project={project} className={state === "failed" ? "" : "text-muted"}>
          {reason}
        </Remedy>
      )}
      <Refused refusal={refusal} project={project} />
      {log && (
        <details open={state === "starting" || state === "failed"} className="open:space-y-2">
          <summary className="text-muted">Its log</summary>
          {/* A reversed column starts at its end, and stays there as the log grows. */}
          <Scrolling
            label="The preview's log"
            className="flex max-h-56 flex-col-reverse rounded-md border bg-sunken"
          >
            <pre className="wrap-anywhere whitespace-pre-wrap px-3 py-2 text-xs">{inert(log)}</pre>
          </Scrolling>
        </details>
      )}
    </section>
  );
}
