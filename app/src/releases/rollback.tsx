import { type ReactNode, useState } from "react";
import { optionRoles } from "../../../core/contracts/jobs/wait.ts";
import type { RollbackOffer } from "../../../core/contracts/releases/environments.ts";
import { rollbackLines, typedVersion } from "../../../core/formats/rollback-offer.ts";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useLive } from "../api/use-live.ts";
import { useInstallation, useMay } from "../shell/installation.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ActionForm } from "../ui/forms/action-form.tsx";
import { Field, SelectField } from "../ui/forms/field.tsx";
import { Loading, Refused } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";

interface Props {
  project: string;
  onClose(): void;
}

function Closing({ onClose, children }: Pick<Props, "onClose"> & { children: ReactNode }): ReactNode {
  return (
    <div className="space-y-3">
      {children}
      <div className="flex justify-end">
        <Button onClick={onClose}>Close</Button>
      </div>
    </div>
  );
}

function RollbackForm({
  project,
  from,
  offer,
  onClose,
}: Props & { from: string; offer: RollbackOffer }): ReactNode {
  const [to, setTo] = useState(offer.targets[0]?.tag);
  const [version, setVersion] = useState(offer.version);
  const [tagged, setTagged] = useState<string>();
  const target = offer.targets.find(({ tag }) => tag === to);
  if (!target) return null;
  if (tagged)
    return (
      <Closing onClose={onClose}>
        <p role="status">{inert(tagged)} is tagged. Your own deployment takes it from there.</p>
      </Closing>
    );

  const chosen = typedVersion(offer, version);
  async function send(field: (name: string) => string): Promise<void> {
    const input = { project, from, to, commit: target?.commit, version: chosen, note: field("note") };
    setTagged((await call("release.rollback", input)).tag);
  }

  return (
    <ActionForm
      compact
      submit={`Roll back to ${inert(target.tag)}`}
      look="danger"
      send={send}
      onCancel={onClose}
    >
      <div className="grid gap-3 sm:grid-cols-2">
        <SelectField name="to" label="Go back to" value={to} onChange={setTo}>
          {offer.targets.map(({ tag, failed }) => (
            <option key={tag} value={tag}>
              {inert(tag) + (failed ? " (failed before)" : "")}
            </option>
          ))}
        </SelectField>
        <Field name="version" label="New version" value={version} onChange={setVersion} />
      </div>
      <Field name="note" label="Note (optional)" />
      <Prose className="rounded-md border bg-sunken px-3 py-2">
        {rollbackLines(from, target, offer.tagPrefix + chosen).join("\n")}
      </Prose>
    </ActionForm>
  );
}

/** The dialog shows the releases as they were when it opened. If they have changed since, the rollback is refused. */
function RollbackDialog({ project, onClose }: Props): ReactNode {
  const { data, refusal } = useLive("environments", { project });
  const [survey, setSurvey] = useState(data);
  if (data && !survey) setSurvey(data);
  const login = useInstallation().status.data?.login ?? "";
  const { latestRelease: from, rollback: offer } = survey ?? {};

  function content(): ReactNode {
    if (from && offer && (offer.approvers.length === 0 || offer.approvers.includes(login)))
      return <RollbackForm project={project} from={from.tag} offer={offer} onClose={onClose} />;
    const why = offer
      ? `A rollback is for ${offer.approvers.join(" or ")}, by prod_approvers.`
      : "There is no earlier release to go back to. Revert the card that did the harm, and release that.";
    return (
      <Closing onClose={onClose}>
        {survey ? <Prose>{why}</Prose> : refusal ? <Refused refusal={refusal} /> : <Loading />}
      </Closing>
    );
  }

  return (
    <Dialog title={`Roll back ${project}`} onClose={onClose}>
      {content()}
    </Dialog>
  );
}

export function RollbackButton({ onClick }: { onClick(): void }): ReactNode {
  if (!useMay()(optionRoles.rollback))
    return <p className="text-muted text-xs">A rollback takes the {optionRoles.rollback} role.</p>;
  return (
    <Button look="danger" onClick={onClick}>
      Roll back…
    </Button>
  );
}

/** Returns the dialog and a function that opens it. They are separate, since a rollback can remove the button. */
export function useRollback(): [ReactNode, (project: string) => void] {
  const [project, setProject] = useState<string>();
  const dialog = project && <RollbackDialog project={project} onClose={() => setProject(undefined)} />;
  return [dialog, setProject];
}
