import { changedFiles } from "../../adapters/git/diffs.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { knownSecrets } from "../services.ts";
import { pushWork, restoreWork } from "./commits.ts";
import { addedSecrets } from "./gates/secret-scan.ts";
import type { Handler } from "./handler.ts";

/** The gates have not seen this work, so it gets no pull request. It is still scanned, like all that is pushed. */
export const handOver: Handler<"hand_over"> = {
  async run(context, { commit, lease }) {
    const { mirror, job } = context;
    await restoreWork(context);
    const known = await knownSecrets(context);
    const found =
      commit === lease
        ? []
        : await addedSecrets(context, known, await changedFiles(mirror, job.base, commit));
    const secrets = found.map((finding) => redact(finding, known));
    if (secrets.some((finding) => !job.change.allowedSecrets.includes(finding)))
      return { end: "secrets", secrets };
    return pushWork(context, commit, lease);
  },
};
