import { useEffect, useEffectEvent, useState } from "react";
import type { ManifestState } from "../../../core/contracts/projects/onboarding.ts";
import { sameText } from "../../../core/formats/text.ts";
import type { InputOf } from "../../../main/client.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import type { Live } from "../api/use-live.ts";
import { useDraft } from "../ui/forms/use-draft.ts";

export type Change = InputOf<"project.diff">;

/** A project's manifest, with what the person has made of it. */
export interface Editing extends ManifestState {
  project: string;
  text: string;
  /** Whether `text` is on the branch, and whether it is in the open pull request. */
  isCommitted: boolean;
  isProposed: boolean;
  /** Whether `text` was typed over another manifest than the one that is there now. */
  isStale: boolean;
  /** `text`, with the versions that it started from. */
  change: Change;
  /** Null drops the edits. */
  edit(text: string | null): void;
  rebase(): void;
  propose(change: Change, commit: boolean): Promise<void>;
  reload(): Promise<void>;
}

/** It is read only when asked for, since each read fetches the repository. */
export function useManifest(project: string): Live<Editing> {
  const [state, setState] = useState<ManifestState>();
  const { refusal, attempt } = useAttempt();
  const known = state?.proposal ?? state?.committed ?? state?.draft;
  const version = `${state?.committed?.id ?? ""}:${state?.proposal?.id ?? ""}`;
  const [text, edit, { stale, origin, rebase }] = useDraft(`${project}:manifest`, known?.text, version);
  const reload = (): Promise<void> => attempt(() => call("project.init", { name: project }).then(setState));
  const load = useEffectEvent(reload);
  useEffect(() => void load(), []);

  // As after a lost reply. A draft that stayed would later pass for an edit of the next manifest.
  const hasArrived = stale && known !== undefined && sameText(known.text, text);
  const forget = useEffectEvent(() => edit(null));
  useEffect(() => {
    if (hasArrived) forget();
  }, [hasArrived]);

  async function propose(change: Change, commit: boolean): Promise<void> {
    setState(await call("project.propose", { ...change, commit }));
    edit(null);
  }

  const [replaces, replacesProposal] = origin.version.split(":");
  const holds = (place: { text: string } | null): boolean => place !== null && sameText(place.text, text);
  const data = state && {
    ...state,
    project,
    text,
    isCommitted: holds(state.committed),
    isProposed: holds(state.proposal),
    isStale: stale && !hasArrived,
    change: {
      name: project,
      manifest: text,
      replaces: replaces || undefined,
      replacesProposal: replacesProposal || null,
    },
    edit,
    rebase,
    propose,
    reload,
  };
  return { data, refusal, reload };
}
