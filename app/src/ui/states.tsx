import type { ReactNode } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { isFinal } from "../api/follow.ts";
import type { Live } from "../api/use-live.ts";
import { Button } from "./button.tsx";
import { Link } from "./link.tsx";
import { Prose } from "./text.tsx";

export function Loading(): ReactNode {
  return (
    <div role="status" className="mx-auto w-full max-w-3xl space-y-3 p-6 motion-safe:animate-pulse">
      <span className="sr-only">Loading</span>
      <div className="h-5 w-1/3 rounded bg-line/60" />
      <div className="h-16 rounded-lg bg-line/40" />
      <div className="h-16 rounded-lg bg-line/40" />
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="space-y-3 rounded-lg border border-edge border-dashed px-5 py-10 text-center text-muted">
      <p className="font-medium text-base text-ink">{title}</p>
      {children}
    </div>
  );
}

export function Refused({ refusal }: { refusal: Refusal | undefined }): ReactNode {
  if (!refusal) return null;
  return (
    <div role="alert" className="rounded-md border border-bad/40 bg-bad-soft px-3 py-2">
      <Prose className="font-medium text-bad">{refusal.message}</Prose>
      <Prose>{refusal.remedy}</Prose>
    </div>
  );
}

/** What stands in for data that has not come. */
export function Pending({ live: { refusal, reload } }: { live: Live<unknown> }): ReactNode {
  if (!refusal) return <Loading />;
  return (
    <div role="alert" className="mx-auto max-w-xl py-10">
      <Empty title={refusal.message}>
        <Prose>{refusal.remedy}</Prose>
        {isFinal(refusal) ? <HomeLink /> : <Button onClick={reload}>Try again</Button>}
      </Empty>
    </div>
  );
}

export function HomeLink(): ReactNode {
  return (
    <Link href="/" className="link">
      Go to Needs you
    </Link>
  );
}
