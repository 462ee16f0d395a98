import { z } from "zod";
import { type PersonRole, personRoles } from "../core/contracts/people.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { invite, listInvitations, revokeInvitation } from "../db/invitations.ts";
import { DAY_MS, findPerson } from "../db/people.ts";
import { action, type Call, nothing, whole } from "./action.ts";
import { checkGrant, existing, loginField, personSchema } from "./people.ts";
import { requireScope } from "./rights.ts";

const linkSchema = z.object({ login: z.string(), url: z.string(), expiresAt: z.iso.datetime() });

async function link(
  { db, person, publicUrl }: Call,
  login: string,
  role: PersonRole | null,
  days: number,
): Promise<z.infer<typeof linkSchema>> {
  const expiresAt = new Date(Date.now() + days * DAY_MS);
  const token = await invite(db, { login, role, invitedBy: person.login, expiresAt });
  // Browsers do not send a fragment, so it reaches no proxy's log.
  return { login, url: `${publicUrl}/invite#${token}`, expiresAt: expiresAt.toISOString() };
}

export const invitationActions = {
  "invitation.create": action({
    summary: "A link on which a new person chooses a password and joins, once, within a week",
    role: "admin",
    input: personSchema,
    output: linkSchema,
    audit: whole,
    async run(call, { login, role }) {
      if (await findPerson(call.db, login)) {
        throw new Refusal(
          "conflict",
          `${login} is here already.`,
          "Choose another login. If they have lost their password, give them a password link.",
        );
      }
      checkGrant(call, { login, role });
      return link(call, login, role, 7);
    },
  }),

  "password-link": action({
    summary: "A link on which a person chooses a new password without the old one, once, within a day",
    role: "admin",
    input: z.strictObject({ login: loginField }),
    output: linkSchema,
    audit: whole,
    async run(call, { login }) {
      await existing(call, login);
      requireScope(call.person, "release", "Making a password link");
      return link(call, login, null, 1);
    },
  }),

  "invitation.list": action({
    summary: "The invitations and password links that can still be used",
    role: "admin",
    input: nothing,
    output: z.array(
      z.object({
        login: z.string(),
        role: z.enum(personRoles).nullable().describe("Null for a password link"),
        invitedBy: z.string(),
        expiresAt: z.iso.datetime(),
      }),
    ),
    run: async ({ db }) =>
      (await listInvitations(db)).map((it) => ({ ...it, expiresAt: it.expiresAt.toISOString() })),
  }),

  "invitation.revoke": action({
    summary: "End an invitation or a password link",
    role: "admin",
    input: z.strictObject({ login: loginField }),
    output: z.object({ revoked: z.string() }),
    audit: whole,
    async run({ db }, { login }) {
      if (await revokeInvitation(db, login)) return { revoked: login };
      throw new Refusal(
        "not_found",
        `There is no invitation for ${login}.`,
        "If they have accepted it, remove the person instead.",
      );
    },
  }),
};
