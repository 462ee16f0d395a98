import { type ReactNode, useState } from "react";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useReplaceQuestion } from "../people/use-replace-question.tsx";
import { Button } from "../ui/button.tsx";
import { Field, optionsOf, SelectField } from "../ui/forms/field.tsx";
import { Form } from "../ui/forms/form.tsx";
import { Refused } from "../ui/states.tsx";

interface Secret {
  name: string;
  value: string;
}

export const noSecret: Secret = { name: "", value: "" };

/** Returns the typed secret under the name that was chosen, or else under the first of `names`. */
export const secretAmong = (names: string[], { name, value }: Secret): Secret => ({
  name: names.includes(name) ? name : (names[0] ?? ""),
  value,
});

interface SecretProps {
  label: string;
  hint?: string;
  /** The field's name in the action's input. */
  field: string;
  /** The credential may be stored under any one of these names. */
  names: string[];
  secret: Secret;
  onChange(secret: Secret): void;
}

export function SecretFields({ label, hint, field, names, secret, onChange }: SecretProps): ReactNode {
  const { name, value } = secretAmong(names, secret);
  return (
    <div className={`grid grow gap-3 ${names.length > 1 ? "sm:grid-cols-2" : ""}`}>
      <Field
        label={label}
        name={field}
        hint={hint}
        type="password"
        autoComplete="new-password"
        placeholder={name}
        value={value}
        onChange={(value) => onChange({ name, value })}
      />
      {names.length > 1 && (
        <SelectField label="Store it as" value={name} onChange={(name) => onChange({ name, value })}>
          {optionsOf(names)}
        </SelectField>
      )}
    </div>
  );
}

export function StoreCredential({ names, onDone }: { names: string[]; onDone(): void }): ReactNode {
  const [secret, setSecret] = useState(noSecret);
  const [send, question] = useReplaceQuestion();
  const { busy, refusal, attempt } = useAttempt();
  const chosen = secretAmong(names, secret);

  async function store(): Promise<void> {
    const request = (replace: boolean): Promise<unknown> => call("credential.set", { ...chosen, replace });
    if (await send(request, "Replace its value", "That value is lost, for every project that uses it."))
      onDone();
  }

  return (
    <Form refusal={refusal} onSubmit={() => attempt(store)} className="space-y-2">
      <div className="flex flex-wrap items-end gap-3">
        <SecretFields label="Key or token" field="value" names={names} secret={secret} onChange={setSecret} />
        <Button type="submit" disabled={busy || !secret.value}>
          Store it
        </Button>
      </div>
      <Refused refusal={refusal} />
      {question}
    </Form>
  );
}

interface ImageProps {
  project: string;
  image: string;
  onDone(): void;
}

export function SwitchImage({ project, image, onDone }: ImageProps): ReactNode {
  const { busy, refusal, attempt } = useAttempt();
  const change = (): unknown => attempt(() => call("project.set", { name: project, image }).then(onDone));
  return (
    <div className="space-y-2">
      <Button disabled={busy} onClick={change}>
        Use {image}
      </Button>
      <Refused refusal={refusal} project={project} />
    </div>
  );
}
