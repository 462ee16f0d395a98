import { Failure, found } from "./common.ts";
import { shaped } from "./description.ts";
import { bindingOn, MERGE_SETTINGS } from "./merging.ts";
import { BOT, canWrite, ROLES, userView } from "./people.ts";
import { permits } from "./tokens.ts";

/** These show a person's role, whatever the token may do. An App has no role, so all are false for it. */
function permissionsOf(login) {
  const [admin, push, pull] = [ROLES[login] === "admin", login !== BOT && canWrite(login), login in ROLES];
  return { admin, maintain: admin, push, triage: push, pull };
}

export const repositoryRoutes = {
  "repos/get": {
    needs: "metadata=read",
    answer({ repo, caller, login }) {
      const view = { ...repo.document, ...repo.settings, permissions: permissionsOf(login) };
      const seesMergeSettings = canWrite(login) && permits(caller, "contents=write");
      if (!seesMergeSettings) for (const name of Object.values(MERGE_SETTINGS)) delete view[name];
      return shaped("full-repository", view);
    },
  },
  "repos/get-collaborator-permission-level": {
    needs: "metadata=read",
    answer({ login, params }) {
      if (!canWrite(login)) throw new Failure(403, "Must have push access to view collaborator permission.");
      const name = params.username.toLowerCase();
      found(name in ROLES || name === BOT, `${name} is not a user`);
      const role_name = ROLES[name] ?? "";
      const user = { ...userView(name), role_name, permissions: permissionsOf(name) };
      return { permission: role_name || "none", role_name, user };
    },
  },
  "repos/get-branch": {
    needs: "contents=read",
    answer({ repo, params: { branch } }) {
      const sha = found(repo.branches.get(branch), "Branch not found");
      const { protection, rules } = bindingOn(repo, branch);
      const contexts = protection?.checks ?? [];
      return shaped("branch-with-protection", {
        name: branch,
        commit: {
          sha,
          commit: { tree: { sha: repo.bare.git("rev-parse", `${sha}^{tree}`) } },
          author: null,
          committer: null,
        },
        protected: Boolean(protection) || rules.length > 0,
        protection: {
          enabled: Boolean(protection),
          required_status_checks: {
            enforcement_level: contexts.length
              ? protection.enforceAdmins
                ? "everyone"
                : "non_admins"
              : "off",
            contexts,
            checks: contexts.map((context) => ({ context, app_id: null })),
          },
        },
      });
    },
  },
  "repos/get-branch-rules": {
    needs: "metadata=read",
    answer({ repo, params, page }) {
      if (repo.freePlan) {
        throw new Failure(
          403,
          "Upgrade to GitHub Pro or make this repository public to enable this feature.",
        );
      }
      const source = { ruleset_source_type: "Repository", ruleset_source: repo.slug, ruleset_id: 1 };
      return page(bindingOn(repo, params.branch).rules).map((rule) => ({ ...rule, ...source }));
    },
  },
};
