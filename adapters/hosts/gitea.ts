import { z } from "zod";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Place } from "../../core/formats/repository-address.ts";
import type { ProjectContext } from "../registry.ts";
import { askingOnce, type Connection, storedCredential } from "./connection.ts";
import { mayWriteOnGitea, opaqueTeams } from "./gitea-writers.ts";
import type { Host } from "./host.ts";
import { Rest } from "./rest.ts";
import { commentShape } from "./shapes.ts";

const needs =
  "The token needs the scopes write:repository and write:issue, and its account needs write access.";

export function connectGitea(context: ProjectContext, place: Place): Connection {
  const host: Host = {
    name: "Gitea",
    place,
    api: `${place.site}/api/v1`,
    headers: { accept: "application/json" },
    fullPage: { limit: 50 },
    needs,
    patienceMs: context.patienceMs,
    async token() {
      const value = await storedCredential(context, host);
      return { value, identity: value };
    },
  };
  const rest = new Rest(host);
  return {
    rest,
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
    // It has no pages.
    comments: (number) => rest.get(`/issues/${number}/comments`, z.array(commentShape)),
  };
}
