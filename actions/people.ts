import { z } from "zod";
import { hasRole, personRoles } from "../core/contracts/people.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { FIRST_ADMIN, issueToken, listPeople, removePerson, savePerson } from "../db/people.ts";
import { action, type Call, nothing, whole } from "./action.ts";

export const SIGN_IN_PATH = "/auth/link";

const login = z
  .string()
  .toLowerCase()
  .regex(/^[a-z0-9][\w.@-]{0,63}$/, "Use letters, digits and . _ - @");
const personSchema = z.strictObject({ login, role: z.enum(personRoles) });
const forWhom = z.strictObject({
  login: login.optional().describe("By default yourself. Only an admin may name another"),
});

async function existing({ db }: Call, login: string): Promise<string> {
  if ((await listPeople(db)).some((person) => person.login === login)) return login;
  throw new Refusal(
    "not_found",
    `There is nobody called ${login}.`,
    `Add them with: beeverforge person set ${login} --role operator`,
  );
}

function owner(call: Call, login = call.person.login): Promise<string> {
  if (login === call.person.login || hasRole(call.person, "admin")) return existing(call, login);
  throw new Refusal("forbidden", "Only an admin can sign somebody else in.", "Leave the login out.");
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
      const token = await issueToken(call.db, await owner(call, login), "link");
      return { url: `${call.publicUrl}${SIGN_IN_PATH}?token=${token}` };
    },
  }),

  "token.create": action({
    summary: "A token for the CLI or the HTTP API. It is shown only once",
    role: "viewer",
    input: forWhom,
    output: z.object({ token: z.string() }),
    audit: whole,
    run: async (call, { login }) => ({ token: await issueToken(call.db, await owner(call, login), "api") }),
  }),

  "person.set": action({
    summary: "Add a person, or change their role",
    role: "admin",
    input: personSchema,
    output: personSchema,
    audit: whole,
    async run({ db }, person) {
      keepFirstAdmin(person.login);
      await savePerson(db, person);
      return person;
    },
  }),

  "person.remove": action({
    summary: "Remove a person, with all their tokens and sessions",
    role: "admin",
    input: z.strictObject({ login }),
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
    output: z.array(personSchema),
    run: ({ db }) => listPeople(db),
  }),
};
