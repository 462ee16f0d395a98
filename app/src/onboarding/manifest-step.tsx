import { type ReactNode, useDeferredValue, useMemo } from "react";
import { manifestPath } from "../../../core/contracts/projects/manifest.ts";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import { loadManifest } from "../../../core/formats/manifest/manifest.ts";
import { inert, sameText } from "../../../core/formats/text.ts";
import { floorProblem, gatesFor, meetsFloor } from "../../../core/policy/gates/floor.ts";
import { asRefusal } from "../api/call.ts";
import { Button } from "../ui/button.tsx";
import { TextField } from "../ui/forms/field.tsx";
import { Mark } from "../ui/mark.tsx";
import { Refused } from "../ui/states.tsx";
import { Bullets, Prose, Scrolling, Section } from "../ui/text.tsx";
import { BoxOffer } from "./box-offer.tsx";
import { Propose } from "./propose.tsx";
import { Caution, goTo, StepHeading, tryDraft } from "./steps.tsx";
import type { Editing } from "./use-manifest.ts";

/** By the factory's own parser. */
function judge(text: string): { refusal?: Refusal; gates: string[]; warnings: string[] } {
  try {
    const { manifest, warnings } = loadManifest(text);
    const gates = gatesFor(manifest, Object.keys(manifest.components)).map(({ name }) => name);
    return { gates, warnings: meetsFloor(manifest) ? warnings : [...warnings, floorProblem("It")] };
  } catch (error) {
    return { refusal: asRefusal(error), gates: [], warnings: [] };
  }
}

function origin({ committed, branch, draft }: Editing): string {
  if (committed) return `${branch} has one already.`;
  if (draft.stacks.length === 0) return "Nothing in the repository says how it is tested.";
  return `This one is inferred from what was found: ${draft.stacks.join(", ")}.`;
}

export function ManifestStep({ manifest }: { manifest: Editing }): ReactNode {
  const { project, text, edit, draft, committed, proposal, isCommitted } = manifest;
  const settled = useDeferredValue(text);
  const { refusal, gates, warnings } = useMemo(() => judge(settled), [settled]);
  const known = proposal ?? committed ?? draft;
  const showsDraft = !committed || sameText(text, draft.text);
  const prove = (): void => goTo(project, "box");
  return (
    <>
      <StepHeading title="Which rules does a change have to meet?">
        The manifest says how a box is set up, and which gates must pass. {inert(origin(manifest))}
      </StepHeading>
      {showsDraft && draft.warnings.length > 0 && (
        <Caution>
          <Prose>{draft.warnings.join("\n")}</Prose>
        </Caution>
      )}
      <BoxOffer project={project} offer={manifest.offer} onDone={manifest.reload} />
      <div className="space-y-2">
        <div className="[&_textarea]:font-mono sm:[&_textarea]:text-[13px]">
          <TextField
            label={manifestPath}
            rows={Math.min(24, Math.max(10, text.split("\n").length + 1))}
            wrap="off"
            spellCheck={false}
            autoCapitalize="none"
            aria-invalid={refusal !== undefined}
            value={text}
            onChange={edit}
          />
        </div>
        <div className="flex flex-wrap items-center gap-x-2">
          <p className="flex grow gap-2 text-muted">
            {gates.length > 0 && <Mark kind="ok" />}
            {gates.length > 0 && `It is valid. Gates: ${inert(gates.join(", "))}.`}
          </p>
          {known !== draft && draft.lines.length > 0 && !sameText(text, draft.text) && (
            <Button look="quiet" onClick={() => edit(draft.text)}>
              Use the inferred one
            </Button>
          )}
          {!sameText(text, known.text) && (
            <Button look="quiet" onClick={() => edit(null)}>
              Undo my changes
            </Button>
          )}
        </div>
      </div>
      <Refused refusal={refusal} />
      {warnings.length > 0 && (
        <Caution>
          <Prose>{warnings.join("\n")}</Prose>
        </Caution>
      )}
      {showsDraft && draft.leftOut.length > 0 && (
        <Section title="Left out of the draft">
          <Scrolling label="What is left out" className="max-h-64 text-muted">
            <Bullets items={draft.leftOut} />
          </Scrolling>
        </Section>
      )}
      <Propose manifest={manifest} disabled={refusal !== undefined} onward="Prove the box" onOnward={prove}>
        {!isCommitted && (
          <Button disabled={refusal !== undefined} onClick={() => tryDraft(project)}>
            Try it in a box first
          </Button>
        )}
      </Propose>
    </>
  );
}
