"use client";

import { type ReactNode, useEffect, useState } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import type { OutputOf } from "../../../main/client.ts";
import { asRefusal, post } from "../api/call.ts";
import { ActionForm } from "../ui/forms/action-form.tsx";
import { Loading, Refused } from "../ui/states.tsx";
import { HiddenLogin, NewPassword } from "./fields.tsx";
import { useRetry } from "./lost-replies.ts";
import { PublicPage } from "./public-page.tsx";

type Invitation = OutputOf<"invitation.list">[number];

const token = (): string => location.hash.slice(1);

function useInvitation(): { invitation?: Invitation; refusal?: Refusal } {
  const [state, setState] = useState({});
  useEffect(() => {
    const read = (): Promise<void> =>
      post<Invitation>("/auth/invitation", { token: token() }).then(
        (invitation) => setState({ invitation }),
        (error) => setState({ refusal: asRefusal(error) }),
      );
    read();
    // Pasting a second link into this tab changes only the fragment, and loads no page.
    addEventListener("hashchange", read);
    return () => removeEventListener("hashchange", read);
  }, []);
  return state;
}

/** Where an invitation or a password link leads. */
export function InvitePage(): ReactNode {
  const { invitation, refusal } = useInvitation();
  const retry = useRetry("not_found");
  if (!invitation) {
    return (
      <PublicPage title="Invitation">
        {refusal ? <Refused refusal={refusal} /> : <Loading />}
        <a href="/sign-in" className="link">
          Sign in with a password
        </a>
      </PublicPage>
    );
  }
  const { login, role, invitedBy } = invitation;

  async function accept(field: (name: string) => string): Promise<void> {
    const password = field("password");
    await retry(
      () => post("/auth/invitation/accept", { token: token(), password }),
      () => post("/auth/sign-in", { login, password }),
    );
    location.replace("/");
  }

  return (
    <PublicPage title={role ? "Join the team" : "Choose a password"}>
      <p>
        Your login is <strong>{login}</strong>.{" "}
        {role ? `${invitedBy} has invited you as ${role}.` : "A new password signs your other browsers out."}
      </p>
      <ActionForm key={token()} submit={role ? "Join" : "Save and sign in"} send={accept}>
        <HiddenLogin login={login} />
        <NewPassword />
      </ActionForm>
    </PublicPage>
  );
}
