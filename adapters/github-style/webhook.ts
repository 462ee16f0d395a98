import type { Profile } from "../../core/ports/profile.ts";

/** Gitea and Forgejo send GitHub's headers too. */
export const webhook: Profile["webhook"] = ({ header, hasSignature }) => {
  if (!hasSignature("x-hub-signature-256", "sha256=")) return null;
  return /^(deployment|workflow_run)/.test(header("x-github-event")) ? "deploy" : "change";
};
