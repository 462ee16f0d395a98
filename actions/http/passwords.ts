import { type Context, Hono } from "hono";
import { z } from "zod";
import { passwordLength } from "../../core/contracts/people.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { acceptInvitation, findInvitation, type Invitation } from "../../db/people/invitations.ts";
import { confirmSession, storePassword } from "../../db/people/passwords.ts";
import { findPerson } from "../../db/people/people.ts";
import type { PanelServices } from "../action.ts";
import { linkBudgets, signedInBudgets } from "./attempts.ts";
import type { Door } from "./door.ts";
import { authLibrary, visitor } from "./sessions.ts";
import { STRANGER } from "./turned-away.ts";

const password = z.string();
const token = z.string().max(200);

const deadLink = (): Refusal =>
  new Refusal(
    "not_found",
    "This link has been used, has expired or was revoked.",
    "If you chose a password with it, sign in with that. Otherwise ask an admin for a new link.",
  );

function checkNew(login: string, chosen: string): void {
  const { min, max } = passwordLength;
  const remedy = "A few unrelated words make a good one.";
  if (chosen.length < min || chosen.length > max)
    throw new Refusal("invalid", `A password has ${min} to ${max} characters.`, remedy).at("password");
  if (new Set(chosen.toLowerCase().replaceAll(login, "")).size < 4)
    throw new Refusal("invalid", "That password is too easy to guess.", remedy).at("password");
}

/** Choosing a password, changing it, and giving it again. */
export function passwordRoutes(services: PanelServices, doorOf: (c: Context) => Door): Hono {
  const { db } = services;

  async function checkPresent(door: Door, login: string, given: string, action: string): Promise<void> {
    const succeeded = door.attempt(signedInBudgets(login));
    if (await (await authLibrary(services)).isPasswordOf(login, given)) return succeeded();
    const remedy = "Try again. If you have lost it, a password link lets you choose a new one.";
    const field = action === "password.set" ? "current" : "password";
    throw await door.failed(
      login,
      action,
      new Refusal("forbidden", "That is not your password.", remedy).at(field),
    );
  }

  async function invitationFor(door: Door, given: string): Promise<Invitation> {
    const invitation = await findInvitation(db, given);
    if (invitation) return invitation;
    door.attempt(linkBudgets(door.address));
    throw await door.failed(STRANGER, "invitation.accept", deadLink());
  }

  return new Hono()
    .post("/auth/sign-in-again", async (c) => {
      const door = doorOf(c);
      const { login, sessionId } = await visitor(services, c);
      await checkPresent(door, login, (await door.read(z.object({ password }))).password, "sign-in-again");
      await confirmSession(db, sessionId);
      await door.record(login, "sign-in-again");
      return c.json({ login });
    })
    .post("/auth/password", async (c) => {
      const door = doorOf(c);
      const { login, sessionId, vouched } = await visitor(services, c);
      const form = await door.read(z.object({ password, current: password.default("") }));
      checkNew(login, form.password);
      if ((await findPerson(db, login))?.hasPassword)
        await checkPresent(door, login, form.current, "password.set");
      else if (!vouched) {
        const message = "This browser cannot choose your first password.";
        const refusal = new Refusal("forbidden", message, "Ask an admin for a password link.");
        throw await door.failed(login, "password.set", refusal);
      }
      const hash = await (await authLibrary(services)).hash(form.password);
      await storePassword(db, login, hash, sessionId);
      door.forgive(login);
      await door.record(login, "password.set");
      return c.json({ login });
    })
    .post("/auth/invitation", async (c) => {
      const door = doorOf(c);
      return c.json(await invitationFor(door, (await door.read(z.object({ token }))).token));
    })
    .post("/auth/invitation/accept", async (c) => {
      const door = doorOf(c);
      const form = await door.read(z.object({ token, password }));
      const { login, role, invitedBy } = await invitationFor(door, form.token);
      checkNew(login, form.password);
      const hash = await (await authLibrary(services)).hash(form.password);
      if (!(await acceptInvitation(db, form.token, hash))) throw deadLink();
      door.forgive(login, door.address);
      await door.admit(login);
      await door.record(login, role ? "invitation.accept" : "password.set", {
        role: role ?? undefined,
        invitedBy,
      });
      return c.json({ login });
    });
}
