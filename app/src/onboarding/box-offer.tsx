import type { ReactNode } from "react";
import type { Offer } from "../../../core/contracts/projects/offer.ts";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { Button } from "../ui/button.tsx";
import { Remedy } from "../ui/remedy.tsx";
import { Refused } from "../ui/states.tsx";
import { Bullets } from "../ui/text.tsx";

interface Props {
  project: string;
  offer: Offer;
  title?: string;
  /** Also called after a refusal, which means that the settings have changed. */
  onDone(): unknown;
}

function labelOf({ image, dockerfile, services }: Offer["settings"]): string {
  if (!services) return "Use this image";
  return image || dockerfile ? "Use this image and these services" : "Use these services";
}

/** An image and services, with the one button that makes them the project's settings. */
export function BoxOffer({
  project,
  offer,
  title = "What the repository suggests for the box",
  onDone,
}: Props): ReactNode {
  const { settings, was, sets, notes } = offer;
  const { busy, refusal, attempt } = useAttempt(onDone);
  const accept = (): unknown => attempt(() => call("project.set", { name: project, ...settings, was }));
  if (sets.length + notes.length === 0) return null;
  return (
    <section aria-label={title} className="box space-y-2 px-3 py-2">
      <h3 className="font-medium">{title}</h3>
      {sets.length > 0 && (
        <>
          <Bullets items={sets} />
          <Button disabled={busy} onClick={accept}>
            {labelOf(settings)}
          </Button>
        </>
      )}
      {notes.map((note) => (
        <Remedy key={note} project={project}>
          {inert(note)}
        </Remedy>
      ))}
      <Refused refusal={refusal} project={project} />
    </section>
  );
}
