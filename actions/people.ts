import { z } from "zod";
import { hasRole, type Person, personRoles, scopes } from "../core/contracts/people.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import {
  FIRST_ADMIN,
  findPerson,
  issueToken,
  listPeople,
  newToken,
  removePerson,
  savePerson,
} from "../db/people.ts";
import { action, type Call, nothing, whole } from "./action.ts";
import { requireScope } from "./rights.ts";

export const SIGN_IN_PATH = "/auth/link";

export const loginField = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z0-9][\w.@-]{0,63}$/, "Use letters, digits and . _ - @");
export const personSchema = z.strictObject({ login: loginField, role: z.enum(personRoles) });
export const forWhom = z.strictObject({
  login: loginField.optional().describe("By default yourself. Only an admin may name another"),
});

export const standingFields = {
  ...personSchema.shape,
  scopes: z.array(z.enum(scopes)),
  hasPassword: z.boolean(),
  mayChoosePassword: z.boolean().describe("Whether this browser may choose the person's first password"),
};

/** Who calls, and what they can do from where they are. */
export async function standing({ db, person }: Call): Promise<z.infer<z.ZodObject<typeof standingFields>>> {
  const { login, role, scopes, vouched } = person;
  const hasPassword = (await findPerson(db, login))?.hasPassword ?? false;
  return { login, role, scopes, hasPassword, mayChoosePassword: vouched && !hasPassword };
}

export async function existing({ db }: Call, login: string): Promise<string> {
  if (await findPerson(db, login)) return login;
  throw new Refusal(
    "not_found",
    `There is nobody called ${login}.`,
    `Invite them with: beeverforge person invite ${login} --role operator`,
  );
}

export function owner(call: Call, login = call.person.login): Promise<string> {
  if (login === call.person.login || hasRole(call.person, "admin")) return existing(call, login);
  throw new Refusal("forbidden", "Only an admin can sign somebody else in.", "Leave the login out.");
}

/** Whoever could hand out a role that releases could release through it. */
export function checkGrant({ person }: Call, granted: Person): void {
  if (hasRole(granted, "approver")) requireScope(person, "release", `Giving the ${granted.role} role`);
}

function keepFirstAdmin(login: string): void {
  if (login !== FIRST_ADMIN) return;
  throw new Refusal(
    "conflict",
    `${FIRST_ADMIN} owns the installation's own CLI, and stays as it is.`,
    "Name another person.",
  );
}

export const peopleActions = {
  "sign-in-link": action({
    summary: "A link that signs one browser in, once, within a day",
    role: "viewer",
    input: forWhom,
    output: z.object({ url: z.string() }),
    audit: whole,
    async run(call, { login }) {
      const { scopes } = call.person;
      const token = await issueToken(call.db, await owner(call, login), "link", newToken(), { scopes });
      return { url: `${call.publicUrl}${SIGN_IN_PATH}?token=${token}` };
    },
  }),

  "person.set": action({
    summary: "Add a person, or change their role",
    role: "admin",
    input: personSchema,
    output: personSchema,
    audit: whole,
    async run(call, person) {
      keepFirstAdmin(person.login);
      const before = await findPerson(call.db, person.login);
      if (!before || !hasRole(before, person.role)) checkGrant(call, person);
      await savePerson(call.db, person);
      return person;
    },
  }),

  "person.remove": action({
    summary: "Remove a person, with all their tokens and sessions",
    role: "admin",
    input: z.strictObject({ login: loginField }),
    output: z.object({ removed: z.string() }),
    audit: whole,
    async run(call, { login }) {
      keepFirstAdmin(login);
      await removePerson(call.db, await existing(call, login));
      return { removed: login };
    },
  }),

  "person.list": action({
    summary: "Everybody who can sign in",
    role: "admin",
    input: nothing,
    output: z.array(
      personSchema.extend({
        hasPassword: z.boolean(),
        fixed: z.boolean().describe("The first admin, who cannot be changed or removed"),
      }),
    ),
    run: async ({ db }) =>
      (await listPeople(db)).map((person) => ({ ...person, fixed: person.login === FIRST_ADMIN })),
  }),
};
