import { RE2JS } from "re2js";
import { z } from "zod";
import type { Check } from "../../core/contracts/projects/check.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { identityIn } from "../../core/formats/git-identity.ts";
import { authorOf, setAuthor, setSigningKey } from "../../core/policy/authorship.ts";
import { nullOn } from "../github-style/refusals.ts";
import type { Rest } from "../github-style/rest.ts";
import { graphql } from "./connection.ts";
import { type Rule, rulesOn } from "./rules.ts";

// REST shows classic protection only to an administrator. This shows it to anyone whom it binds.
const CLASSIC = `query ($owner: String!, $name: String!, $ref: String!) {
  repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) { refUpdateRule { requiresSignatures } } }
}`;

const classicShape = z.object({
  repository: z.object({
    ref: z.object({ refUpdateRule: z.object({ requiresSignatures: z.boolean() }).nullable() }).nullable(),
  }),
});

async function classicSignatures(rest: Rest, branch: string): Promise<boolean> {
  const found = await graphql(rest, CLASSIC, { ref: `refs/heads/${branch}` }, classicShape).catch(
    nullOn(403, 404),
  );
  return found?.repository.ref?.refUpdateRule?.requiresSignatures ?? false;
}

const operators: Partial<Record<string, (text: string, pattern: string) => boolean>> = {
  starts_with: (text, pattern) => text.startsWith(pattern),
  ends_with: (text, pattern) => text.endsWith(pattern),
  contains: (text, pattern) => text.includes(pattern),
  regex: (text, pattern) => RE2JS.compile(pattern).matcher(text).find(),
};

function breaks({ parameters }: Rule, text: string): boolean {
  const { operator = "", pattern = "", negate = false } = parameters ?? {};
  return operators[operator]?.(text, pattern) === negate;
}

/** What a rule of patterns has against the project's settings, and the remedy. A title is not known beforehand. */
function objection(project: Project, rule: Rule, branch?: string): [what: string, remedy: string] | null {
  const set = `beeverforge project set ${project.name}`;
  const email = identityIn(authorOf(project))?.email ?? "";
  const { pattern = "", negate } = rule.parameters ?? {};
  if (/^commit(_author|ter)_email_pattern$/.test(rule.type) && breaks(rule, email))
    return [`the address ${email}`, setAuthor(project)];
  if (rule.type === "branch_name_pattern" && branch && breaks(rule, branch))
    return [`the branch ${branch}`, `Give a pattern that fits: ${set} --branch-pattern PATTERN`];
  if (rule.type === "commit_message_pattern" && /signed-off-by/i.test(pattern) && !negate && !project.signOff)
    return ["a message without a sign-off", `Run: ${set} --sign-off on`];
  return null;
}

function signatureCheck(project: Project, branch: string): Check {
  const [name, required] = ["signatures", `GitHub requires signed commits on ${branch}`];
  const failed = (problem: string, remedy: string): Check => ({
    name,
    status: "failed",
    message: `${required}, ${problem}.`,
    remedy,
  });
  if (!project.signingKey) return failed("and the project has no signing key", setSigningKey(project));
  if (!project.author) return failed("and verifies them only for an account's address", setAuthor(project));
  if (project.mergeMethod === "rebase")
    return failed(
      "and cannot sign a rebase",
      `Run: beeverforge project set ${project.name} --merge-method squash`,
    );
  return { name, status: "ok", message: `${required}, and the project has a signing key.` };
}

/** What GitHub's rules have against the project's commits, on a job's branch and on its base. */
export async function checkCommits(
  rest: Rest,
  project: Project,
  baseBranch: string,
  branch: string,
): Promise<Check[]> {
  const [onBase, onOwn, classic] = await Promise.all([
    rulesOn(rest, baseBranch),
    rulesOn(rest, branch),
    classicSignatures(rest, baseBranch),
  ]);
  const wantsSignatures = (rules: Rule[]): boolean =>
    rules.some(({ type }) => type === "required_signatures");
  const signedOn = classic || wantsSignatures(onBase) ? baseBranch : wantsSignatures(onOwn) && branch;
  const against = (rules: Rule[], status: "failed" | "warning", own?: string): Check[] =>
    rules.flatMap((rule) => {
      const [what, remedy] = objection(project, rule, own) ?? [];
      const message = `The rule "${rule.type}" of a ruleset on GitHub, with the pattern ${rule.parameters?.pattern}, does not allow ${what}.`;
      return remedy ? { name: "commit rules", status, message, remedy } : [];
    });
  const refused = against(onOwn, "failed", branch);
  return [
    ...(signedOn ? [signatureCheck(project, signedOn)] : []),
    // A squash is GitHub's own commit, so the base's rules may never see the job's.
    ...(refused.length > 0 ? refused : against(onBase, "warning")),
  ];
}
