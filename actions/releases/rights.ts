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

export function versionIn(typed: string, prefix: string, proposed: string | null, field: string): string {
  const version = readVersion(typed, prefix, proposed);
  if (version) return version;
  throw new Refusal(
    "invalid",
    `${typed} is not a version to release.`,
    `Write it as this repository does, like ${proposed ?? "1.4.0"}. To change the form, push one tag in the new form by hand.`,
  ).at(field);
}
