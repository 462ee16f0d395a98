"use client";

import type { ReactNode } from "react";
import { explain, type Refusal } from "../../../core/contracts/refusal.ts";
import { isFinal } from "../api/follow.ts";
import type { Live } from "../api/use-live.ts";
import { Button } from "./button.tsx";
import { isAbout, useFormFields } from "./forms/form.tsx";
import { TextLink } from "./link.tsx";
import { Remedy } from "./remedy.tsx";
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

/** Makes a label for a field that the form does not show: `maxCost.2` becomes "Max cost". */
const spokenName = (path: string): string =>
  path
    .replace(/\..*/s, "")
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (letter) => letter.toUpperCase());

/** Shows a refusal. Inside a `Form`, it leaves out the errors that are shown beside a field. */
export function Refused({ refusal, project }: { refusal: Refusal | undefined; project?: string }): ReactNode {
  const { labels, otherLabels } = useFormFields();
  if (!refusal) return null;
  const { fields } = refusal.hints;
  const unplaced = fields?.filter((problem) => ![...labels.keys()].some((name) => isAbout(problem, name)));
  if (unplaced?.length === 0) return null;
  const isItemized = unplaced?.some(({ message }) => message !== explain(refusal));
  return (
    <div role="alert" className="rounded-md border border-bad/40 bg-bad-soft px-3 py-2">
      {isItemized ? (
        unplaced?.map(({ path, message }) => (
          <Prose key={path + message} className="font-medium text-bad">
            {path
              ? `${otherLabels?.get(path.replace(/\..*/s, "")) ?? spokenName(path)}: ${message}`
              : message}
          </Prose>
        ))
      ) : (
        <>
          <Prose className="font-medium text-bad">{refusal.message}</Prose>
          <Remedy project={project}>{refusal.remedy}</Remedy>
        </>
      )}
    </div>
  );
}

/** Shows a loading state or an error in place of data that has not come. */
export function Pending({ live: { refusal, reload } }: { live: Live<unknown> }): ReactNode {
  if (!refusal) return <Loading />;
  // A page's input comes from its address, so invalid fields mean a bad link.
  const { message, remedy } =
    refusal.hints.fields && refusal.code === "invalid"
      ? { message: "This address names nothing that can be shown.", remedy: "Check the link that led here." }
      : refusal;
  return (
    <div role="alert" className="mx-auto max-w-xl py-10">
      <Empty title={message}>
        <Remedy>{remedy}</Remedy>
        {isFinal(refusal) ? <HomeLink /> : <Button onClick={reload}>Try again</Button>}
      </Empty>
    </div>
  );
}

export function HomeLink(): ReactNode {
  return <TextLink href="/">Go to Needs you</TextLink>;
}
