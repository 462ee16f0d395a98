import { type ComponentProps, type ReactNode, useState } from "react";
import { passwordLength } from "../../../core/contracts/people.ts";
import { Checkbox, Field } from "../ui/forms/field.tsx";

export function LoginField(props: Partial<ComponentProps<typeof Field>>): ReactNode {
  return <Field label="Login" name="login" required autoCapitalize="none" spellCheck={false} {...props} />;
}

/** Tells a password manager whose password the form is about. */
export function HiddenLogin({ login }: { login: string }): ReactNode {
  return <input hidden readOnly autoComplete="username" value={login} />;
}

export function PresentPassword({
  label = "Password",
  name = "password",
}: {
  label?: string;
  name?: string;
}): ReactNode {
  return <Field label={label} name={name} type="password" required autoComplete="current-password" />;
}

export function NewPassword(): ReactNode {
  const [shown, setShown] = useState(false);
  return (
    <div className="space-y-2">
      <Field
        label="New password"
        hint={`At least ${passwordLength.min} characters. A few unrelated words make a good one.`}
        name="password"
        type={shown ? "text" : "password"}
        required
        minLength={passwordLength.min}
        autoComplete="new-password"
        autoCapitalize="none"
        spellCheck={false}
      />
      <Checkbox checked={shown} onChange={setShown} className="w-fit text-muted">
        Show it
      </Checkbox>
    </div>
  );
}
