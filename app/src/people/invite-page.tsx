"use client";

import { type ReactNode, useEffect, useState } from "react";
import type { Refusal } from "../../../core/contracts/refusal.ts";
import type { OutputOf } from "../../../main/client.ts";
import { asRefusal, post } from "../api/call.ts";
import { Loading, Refused } from "../ui/states.tsx";
import { Entrance } from "./entrance.tsx";
import { NewPassword, Whose } from "./fields.tsx";
import { Form } from "./form.tsx";

type Invitation = OutputOf<"invitation.list">[number];

const token = (): string => location.hash.slice(1);

async function accept(field: (name: string) => string): Promise<void> {
  await post("/auth/invitation/accept", { token: token(), password: field("password") });
  location.replace("/");
}

function useInvitation(): { invitation?: Invitation; refusal?: Refusal } {
  const [state, setState] = useState({});
  useEffect(() => {
    const read = (): Promise<void> =>
      post<Invitation>("/auth/invitation", { token: token() }).then(
        (invitation) => setState({ invitation }),
        (error) => setState({ refusal: asRefusal(error) }),
      );
    read();
    // A second link that is pasted into this tab loads no page.
    addEventListener("hashchange", read);
    return () => removeEventListener("hashchange", read);
  }, []);
  return state;
}

/** Where an invitation or a password link leads. */
export function InvitePage(): ReactNode {
  const { invitation, refusal } = useInvitation();
  if (!invitation) {
    return (
      <Entrance title="Invitation">
        {refusal ? <Refused refusal={refusal} /> : <Loading />}
        <a href="/sign-in" className="link">
          Sign in with a password
        </a>
      </Entrance>
    );
  }
  const { login, role, invitedBy } = invitation;
  return (
    <Entrance title={role ? "Join the team" : "Choose a password"}>
      <p>
        Your login is <strong>{login}</strong>.{" "}
        {role ? `${invitedBy} has invited you as ${role}.` : "A new password signs your other browsers out."}
      </p>
      <Form submit={role ? "Join" : "Save and sign in"} send={accept}>
        <Whose login={login} />
        <NewPassword />
      </Form>
    </Entrance>
  );
}
