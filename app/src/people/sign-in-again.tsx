import { type ReactNode, useSyncExternalStore } from "react";
import { CONFIRMATION_MINUTES } from "../../../core/contracts/people.ts";
import { post } from "../api/call.ts";
import { type ConfirmationRequest, onRequest, openRequest } from "../api/confirmation.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ActionForm } from "../ui/forms/action-form.tsx";
import { HiddenLogin, NewPassword, PresentPassword } from "./fields.tsx";
import { CannotChoose } from "./link-help.tsx";

function Asking({ reason, person, settle }: ConfirmationRequest): ReactNode {
  const { login, hasPassword, mayChoosePassword } = person;
  const decline = (): void => settle(false);

  async function confirm(field: (name: string) => string): Promise<void> {
    const password = field("password");
    // Sending `current` makes this safe to repeat if the next request is lost.
    if (!hasPassword) await post("/auth/password", { password, current: password });
    await post("/auth/sign-in-again", { password });
    settle(true);
  }

  return (
    <Dialog title="Sign in again" onClose={decline}>
      <p className="mb-4 text-muted">
        {reason} {hasPassword && `You will not be asked again for ${CONFIRMATION_MINUTES} minutes.`}
        {mayChoosePassword && `You came by a link, so choose a password for ${login} now.`}
      </p>
      {hasPassword || mayChoosePassword ? (
        <ActionForm submit="Continue" send={confirm} onCancel={decline}>
          <HiddenLogin login={login} />
          {hasPassword ? <PresentPassword /> : <NewPassword />}
        </ActionForm>
      ) : (
        <div className="space-y-4">
          <CannotChoose login={login} />
          <Button onClick={decline}>Close</Button>
        </div>
      )}
    </Dialog>
  );
}

/** This dialog shows when a call needs a fresh sign-in. */
export function SignInAgain(): ReactNode {
  const request = useSyncExternalStore(onRequest, openRequest, () => null);
  return request && <Asking {...request} />;
}
