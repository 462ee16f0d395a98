import { defaultProjectSettings, type Project } from "../../../core/contracts/project.ts";
import {
  hostCredentials,
  isHostKind,
  startsPushingUnchecked,
  usualCredential,
} from "../../../core/formats/repository-address.ts";
import type { InputOf } from "../../../main/client.ts";
import { useDraft } from "../ui/use-draft.ts";

/** What the first step asks for, as it is typed. Secrets are no part of it, so they are never stored in the browser. */
export type Form = Record<"repo" | "name" | "forge" | "box" | "harness" | "command" | "model", string> & {
  issues: boolean;
};

const nameFrom = (repo: string): string =>
  (
    repo
      .trim()
      .replace(/(\/?\.git)?\/*$/, "")
      .split(/[/:]/)
      .at(-1) ?? ""
  )
    .toLowerCase()
    .replace(/[^a-z0-9_]+/g, "-")
    .replace(/^[-_]+|-+$/g, "")
    .slice(0, 50);

/** Empty where a person has to choose: plain git is never the default for a remote address. */
function forgeFor(repo: string, project?: Project): string {
  if (!project && /(^|[/@])github\.com[/:]/.test(repo)) return "github";
  const { forge } = project ?? defaultProjectSettings;
  return startsPushingUnchecked({ forge, repo: repo.trim() }, project) ? "" : forge;
}

/** The name and the host follow the address until they are set. */
export function useForm(project?: Project): { form: Form; change(to: Partial<Form>): void; forget(): void } {
  const [draft, setDraft] = useDraft(`new-project:${project?.name ?? ""}`, "{}");
  const typed: Partial<Form> = JSON.parse(draft);
  const { box, harness, command, model, forge, tracker } = project ?? defaultProjectSettings;
  const repo = typed.repo ?? project?.repo ?? "";
  const form = {
    repo,
    name: project?.name ?? nameFrom(repo),
    forge: forgeFor(repo, project),
    issues: !project || tracker === forge,
    box,
    harness,
    command: command ?? "",
    model: model ?? "",
    ...typed,
  };
  return {
    form,
    change: (to) => setDraft(JSON.stringify({ ...typed, ...to })),
    forget: () => setDraft(null),
  };
}

export function settingsOf(form: Form, before?: Project): InputOf<"project.add"> {
  const { name, repo, forge, issues, box, harness, command, model } = form;
  const isCommand = harness === "command";
  return {
    name,
    repo: repo.trim(),
    forge,
    box,
    harness,
    command: isCommand ? command : null,
    model: model.trim() || null,
    // Issues that are kept somewhere else are not this form's to change.
    ...(!before?.trackerRepo && { tracker: issues && isHostKind(forge) ? forge : "local" }),
  };
}

/** The forge's token as it would be read, and where a new one goes: never over another project's. */
export function tokenNames(form: Form, projects: Project[]): { read: string; write: string } | null {
  if (!isHostKind(form.forge)) return null;
  const own = projects.find(({ name, forge }) => name === form.name && forge === form.forge);
  const read = (own && hostCredentials(own)[0]) ?? usualCredential(form.forge);
  const isShared = projects.some((other) => other !== own && hostCredentials(other).includes(read));
  return { read, write: isShared ? `${read}_${form.name.toUpperCase().replaceAll("-", "_")}` : read };
}
