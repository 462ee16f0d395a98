import { asLogin, type Person } from "../../core/contracts/people.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { readVersion } from "../../core/policy/releases/versions.ts";

// What an answer about a release and a project's rollback both ask of a person.

/** An empty list reserves nothing. `otherwise` says how a wrong list is put right. */
export function requireListed(person: Person, approvers: string[], otherwise: string): void {
  if (approvers.length === 0 || approvers.some((login) => asLogin(login) === person.login)) return;
  throw new Refusal(
    "forbidden",
    `${person.login} is not in prod_approvers.`,
    `Ask one of: ${approvers.join(", ")}. ${otherwise}`,
  );
}

export function versionIn(typed: string, prefix: string, field: string): string {
  const version = readVersion(typed, prefix);
  if (version) return version;
  throw new Refusal(
    "invalid",
    `${typed} is not a version to release.`,
    "Give three numbers, such as 1.4.0.",
  ).at(field);
}
