import { Pause, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ActionForm } from "../ui/forms/action-form.tsx";
import { Field } from "../ui/forms/field.tsx";
import { Refused } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";

/** Without a project, each of these is about the whole installation. */
interface Props {
  project?: string;
}

function PauseDialog({ project, onClose }: Props & { onClose(): void }): ReactNode {
  const { pauses } = useInstallation();
  const pause = (field: (name: string) => string): Promise<void> =>
    call("pickup.pause", { project, note: field("note") }).then(onClose);
  return (
    <Dialog title={`Pause pickup for ${project ?? "all projects"}?`} onClose={onClose}>
      <ActionForm compact submit="Pause" send={pause} after={pauses.reload} onCancel={onClose}>
        <p className="text-muted">
          No card starts until somebody resumes. Running jobs go on, and a revert still starts.
        </p>
        <Field name="note" label="Reason" hint="Optional. Your team sees it on the board." maxLength={300} />
      </ActionForm>
    </Dialog>
  );
}

/** This shows while pickup is not paused. */
export function PauseButton({ project }: Props): ReactNode {
  const { data } = useInstallation().pauses;
  const [asking, setAsking] = useState(false);
  if (!useMay()("operator") || !data) return null;
  return (
    <>
      {!data.some((pause) => pause.project === (project ?? null)) && (
        <Button onClick={() => setAsking(true)}>
          <Pause size={14} />
          {project ? "Pause pickup" : "Pause all pickup"}
        </Button>
      )}
      {asking && <PauseDialog project={project} onClose={() => setAsking(false)} />}
    </>
  );
}

/** This shows while pickup is paused, and offers to resume it. */
export function PauseNotice({ project }: Props): ReactNode {
  const { pauses } = useInstallation();
  const may = useMay();
  const { busy, refusal, attempt } = useAttempt(pauses.reload);
  const pause = pauses.data?.find((it) => it.project === (project ?? null));
  if (!pause) return null;
  return (
    <div className="space-y-2 rounded-lg border border-warn/40 bg-warn-soft px-4 py-2">
      <div className="flex min-h-8 flex-wrap items-center justify-between gap-x-3 gap-y-2">
        <p className="min-w-0">
          {pause.person} paused pickup for {project ?? "all projects"}
          {pause.note ? `: ${inert(pause.note)}` : "."} <Ago at={pause.at} />
        </p>
        {may("operator") && (
          <Button disabled={busy} onClick={() => attempt(() => call("pickup.resume", { project }))}>
            <Play size={14} />
            {project ? "Resume pickup" : "Resume all pickup"}
          </Button>
        )}
      </div>
      <Refused refusal={refusal} />
    </div>
  );
}
