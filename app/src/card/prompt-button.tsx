import { type ComponentProps, type ReactNode, useState } from "react";
import type { StepView } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { useLive } from "../api/use-live.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { download } from "../ui/download.ts";
import { Loading, Refused } from "../ui/states.tsx";
import type { JobRef } from "./job-ref.ts";

interface Props {
  of: JobRef;
  step: StepView;
}

function Prompt({ of, step: { key, name }, onClose }: Props & { onClose(): void }): ReactNode {
  const { data, refusal } = useLive("card.prompt", { ...of, key });
  return (
    <Dialog wide title={`What the ${inert(name)} pass was told`} onClose={onClose}>
      {data && (
        <textarea readOnly aria-label="Prompt" value={data.prompt} className="field h-[60dvh] font-mono" />
      )}
      {!data && (refusal ? <Refused refusal={refusal} project={of.project} /> : <Loading />)}
      <div className="mt-4 flex justify-end gap-2">
        {data && (
          <Button onClick={() => download(`${of.project}-${of.card}-${key}.md`, [data.prompt])}>
            Download
          </Button>
        )}
        <Button onClick={onClose}>Close</Button>
      </div>
    </Dialog>
  );
}

export function PromptButton({
  look,
  ...props
}: Props & Pick<ComponentProps<typeof Button>, "look">): ReactNode {
  const [open, setOpen] = useState(false);
  if (!props.step.hasPrompt) return null;
  return (
    <span className={look === "quiet" ? "-my-0.5 -mr-2 shrink-0" : "mr-auto shrink-0"}>
      <Button look={look} aria-label={`Prompt of ${props.step.name}`} onClick={() => setOpen(true)}>
        Prompt
      </Button>
      {open && <Prompt {...props} onClose={() => setOpen(false)} />}
    </span>
  );
}
