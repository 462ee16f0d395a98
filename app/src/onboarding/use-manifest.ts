import { useEffect, useEffectEvent, useState } from "react";
import type { ManifestState } from "../../../core/contracts/onboarding.ts";
import { sameText } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import type { Live } from "../api/use-live.ts";
import { useDraft } from "../ui/use-draft.ts";

/** A project's manifest, with what the person has made of it. */
export interface Editing extends ManifestState {
  project: string;
  text: string;
  /** Whether `text` is on the branch, and whether it is in the open pull request. */
  isCommitted: boolean;
  isProposed: boolean;
  /** Null drops the edits. */
  edit(text: string | null): void;
  propose(commit: boolean): Promise<void>;
  reload(): void;
}

/** It is read only when asked for, since each read fetches the repository. */
export function useManifest(project: string): Live<Editing> {
  const [state, setState] = useState<ManifestState>();
  const { refusal, attempt } = useAttempt();
  const known = state?.proposal ?? state?.committed ?? state?.draft;
  const [text, edit] = useDraft(`${project}:manifest`, known?.text);
  const reload = (): Promise<void> => attempt(() => call("project.init", { name: project }).then(setState));
  const load = useEffectEvent(reload);
  useEffect(() => void load(), []);

  async function propose(commit: boolean): Promise<void> {
    const replaces = state?.committed?.id;
    setState(await call("project.propose", { name: project, manifest: text, replaces, commit }));
    edit(null);
  }

  const holds = (place: { text: string } | null): boolean => place !== null && sameText(place.text, text);
  const data = state && {
    ...state,
    project,
    text,
    isCommitted: holds(state.committed),
    isProposed: holds(state.proposal),
    edit,
    propose,
    reload,
  };
  return { data, refusal, reload };
}
