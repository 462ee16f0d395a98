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
