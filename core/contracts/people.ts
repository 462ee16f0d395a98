/** Each role may do all that the ones before it may. */
export const personRoles = ["viewer", "operator", "approver", "admin"] as const;
export type PersonRole = (typeof personRoles)[number];

export interface Person {
  login: string;
  role: PersonRole;
}

export const hasRole = (person: Person, needed: PersonRole): boolean =>
  personRoles.indexOf(person.role) >= personRoles.indexOf(needed);

/** A login as a manifest may write it. */
export const asLogin = (typed: string): string => typed.replace(/^@/, "").toLowerCase();

/** What a token or a browser may do within its person's role. Each includes the ones before it. */
export const scopes = ["read", "write", "release"] as const;
export type Scope = (typeof scopes)[number];

export const scopesUpTo = (widest: Scope): Scope[] => scopes.slice(0, scopes.indexOf(widest) + 1);
