import { z } from "zod";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Place } from "../../core/ports/profile.ts";
import type { Api } from "../github-style/api.ts";
import { askingOnce, type Connection, storedCredential } from "../github-style/connection.ts";
import { Rest } from "../github-style/rest.ts";
import { commentShape } from "../github-style/shapes.ts";
import type { ProjectContext } from "../registry.ts";
import { giteaAttachments } from "./attachments.ts";
import { mayWriteOnGitea, opaqueTeams } from "./writers.ts";

const needs =
  "The token needs the scopes write:repository and write:issue, and its account needs write access.";

export function connectGitea(context: ProjectContext, place: Place): Connection {
  const api: Api = {
    name: "Gitea",
    place,
    url: `${place.server}/api/v1`,
    headers: { accept: "application/json" },
    fullPage: { limit: 50 },
    needs,
    patienceMs: context.patienceMs,
    async token() {
      const value = await storedCredential(context, api);
      return { value, identity: value };
    },
  };
  const rest = new Rest(api);
  return {
    rest,
    attachments: (reference, postings) => giteaAttachments(rest, reference, postings),
    mayWrite: askingOnce((person) => mayWriteOnGitea(rest, person)),
    async tryMayWrite() {
      const teams = await opaqueTeams(rest);
      if (teams.length === 0) return;
      throw new Refusal(
        "forbidden",
        `Gitea does not tell ${place.credential} who is in ${teams.join(", ")}, which may only read ${place.slug}. So the labels and comments of the other teams do not count either.`,
        "Give the token the scope read:organization too, and add its account to each of the repository's teams or to Owners.",
      );
    },
    // Gitea gives all comments at once, without pages.
    comments: (number) => rest.get(`/issues/${number}/comments`, z.array(commentShape)),
  };
}
