import { type ReactNode, type SubmitEvent, useState } from "react";
import type { Project } from "../../../core/contracts/project.ts";
import type { OutputOf } from "../../../main/client.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useLive } from "../api/use-live.ts";
import { noSecret, SecretFields, secretAmong } from "../doctor/fixes.tsx";
import { Button } from "../ui/button.tsx";
import { Pending, Refused } from "../ui/states.tsx";
import { AgentFields, CodeFields } from "./repository-fields.tsx";
import { settingsOf, tokenNames, useForm } from "./repository-form.ts";
import { Buttons, StepHeading } from "./steps.tsx";

const never = (): boolean => false;

interface Props {
  project?: Project;
  projects: Project[];
  onSaved(saved: OutputOf<"project.add">): void;
}

export function RepositoryStep({ project, projects, onSaved }: Props): ReactNode {
  const choices = useLive("project.choices", {}, never);
  const { form, change, forget } = useForm(project);
  const [token, setToken] = useState(noSecret);
  const [key, setKey] = useState(noSecret);
  const { busy, refusal, attempt } = useAttempt(choices.reload);
  if (!choices.data) return <Pending live={choices} />;

  const { kinds, modelKeys, stored } = choices.data;
  const forgeToken = tokenNames(form, project ? projects : projects.filter(({ name }) => name !== form.name));
  // opencode's key depends on its model. The check that follows names the right one, and asks for it.
  const keyNames = form.harness === "opencode" && form.model ? [] : (modelKeys[form.harness] ?? []);
  const storedKey = keyNames.find((name) => stored.includes(name));

  function save(event: SubmitEvent): void {
    event.preventDefault();
    attempt(async () => {
      const settings = settingsOf(form, project);
      if (forgeToken && token.value) {
        await call("credential.set", { name: forgeToken.write, value: token.value });
        if (forgeToken.write !== forgeToken.read) settings.forgeCredential = forgeToken.write;
      }
      if (keyNames.length > 0 && !storedKey && key.value)
        await call("credential.set", secretAmong(keyNames, key));
      const saved = await call(project ? "project.set" : "project.add", settings);
      forget();
      onSaved(saved);
    });
  }

  return (
    <form onSubmit={save} className="space-y-4">
      <StepHeading title="Where is the code, and who works on it?">
        The factory reads the repository now. It changes the base branch only as you allow.
      </StepHeading>
      <CodeFields form={form} change={change} kinds={kinds} isSaved={project !== undefined}>
        {forgeToken && (
          <SecretFields
            label="Token"
            hint={
              stored.includes(forgeToken.read)
                ? `Leave it empty to use ${forgeToken.read}, which is stored.`
                : "It needs to write code, issues and pull requests. It is stored encrypted, and never enters a box."
            }
            names={[forgeToken.write]}
            secret={token}
            onChange={setToken}
          />
        )}
      </CodeFields>
      <AgentFields form={form} change={change} kinds={kinds}>
        {storedKey && <p className="text-muted">It uses {storedKey}, which is stored.</p>}
        {!storedKey && keyNames.length > 0 && (
          <SecretFields
            label="Model key"
            hint="It is stored encrypted, and never enters a box."
            names={keyNames}
            secret={key}
            onChange={setKey}
          />
        )}
      </AgentFields>
      <Refused refusal={refusal} />
      <Buttons>
        <span role="status" className="text-muted">
          {busy && "Reading the repository…"}
        </span>
        <Button type="submit" look="primary" disabled={busy}>
          {project ? "Save and continue" : "Add the project"}
        </Button>
      </Buttons>
    </form>
  );
}
