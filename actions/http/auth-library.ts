// All that touches Better Auth. None of its routes is mounted: ours call it, so there is no sign-up to switch off.

import { createHmac } from "node:crypto";
import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { createAuthEndpoint, isAPIError } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { betterAuth } from "better-auth/minimal";
import { username } from "better-auth/plugins/username";
import { z } from "zod";
import { type Person, type PersonRole, passwordLength } from "../../core/contracts/people.ts";
import { authTables } from "../../db/people/passwords.ts";
import { DAY_MS } from "../../db/people/people.ts";
import type { PanelServices } from "../action.ts";

export interface StoredSession extends Person {
  id: string;
  vouched: boolean;
  createdAt: Date;
  confirmedAt: Date | null;
}

/** What changes a session gives the `Set-Cookie` values for the browser. */
export interface AuthLibrary {
  session(request: Headers): Promise<StoredSession | null>;
  /** Null if the login or the password is wrong. */
  signIn(login: string, password: string): Promise<string[] | null>;
  /** For somebody who has shown who they are in another way. */
  admit(login: string, vouched: boolean): Promise<string[]>;
  signOut(request: Headers): Promise<string[]>;
  hash(password: string): Promise<string>;
  isPasswordOf(login: string, password: string): Promise<boolean>;
}

const admit = createAuthEndpoint.serverOnly(
  { method: "POST", body: z.object({ login: z.string(), vouched: z.boolean() }) },
  async (call) => {
    const { internalAdapter } = call.context;
    const { login, vouched } = call.body;
    const user = await internalAdapter.findUserById(login);
    if (!user) throw new Error(`${login} was removed while signing in.`);
    const session = await internalAdapter.createSession(login, false, { vouched }, true);
    await setSessionCookie(call, { session, user });
  },
);

function configure({ db, publicUrl, sealPrivateKey }: PanelServices, cookiePrefix: string) {
  return betterAuth({
    baseURL: new URL(publicUrl).origin,
    // Only the panel has that key, and a copy of the database alone then signs nobody in.
    secret: createHmac("sha256", sealPrivateKey).update("browser sessions").digest("base64"),
    database: drizzleAdapter(db, { provider: "pg", schema: authTables }),
    telemetry: { enabled: false },
    logger: { disabled: true },
    emailAndPassword: { enabled: true, disableSignUp: true, maxPasswordLength: passwordLength.max },
    user: { additionalFields: { role: { type: "string", input: false } } },
    session: {
      expiresIn: (30 * DAY_MS) / 1000,
      disableSessionRefresh: true,
      additionalFields: {
        vouched: { type: "boolean", input: false },
        confirmedAt: { type: "date", required: false, input: false },
      },
    },
    // The tables leave out the columns for e-mail and outside providers, which the check would miss.
    advanced: { cookiePrefix, database: { validateSchema: false } },
    plugins: [
      username({ minUsernameLength: 1, maxUsernameLength: 64, usernameValidator: () => true }),
      { id: "beeverforge", endpoints: { admit } },
    ],
  });
}

export async function openAuthLibrary(services: PanelServices, cookiePrefix: string): Promise<AuthLibrary> {
  const { api, $context } = configure(services, cookiePrefix);
  const { password: scrypt, internalAdapter } = await $context;
  const cookiesOf = ({ headers }: { headers: Headers }): string[] => headers.getSetCookie();
  return {
    async session(headers) {
      const found = await api.getSession({ headers }).catch((error: Error) => {
        // An outage of the database has to be told as one.
        throw error.cause ?? error;
      });
      if (!found) return null;
      const { id, userId, vouched, createdAt, confirmedAt = null } = found.session;
      return { id, login: userId, role: found.user.role as PersonRole, vouched, createdAt, confirmedAt };
    },
    signIn: (login, password) =>
      api
        .signInUsername({ body: { username: login, password }, returnHeaders: true })
        .then(cookiesOf, (error) => {
          if (isAPIError(error) && error.statusCode < 500) return null;
          throw error;
        }),
    admit: (login, vouched) => api.admit({ body: { login, vouched }, returnHeaders: true }).then(cookiesOf),
    signOut: (headers) => api.signOut({ headers, returnHeaders: true }).then(cookiesOf),
    hash: scrypt.hash,
    async isPasswordOf(login, password) {
      const hash = (await internalAdapter.findCredentialAccount(login))?.password;
      return hash ? scrypt.verify({ hash, password }) : false;
    },
  };
}
