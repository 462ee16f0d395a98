import { z } from "zod";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Place } from "../../core/formats/repository-address.ts";
import type { ProjectContext } from "../registry.ts";
import { askingOnce, type Connection, hasWriteAccess, storedCredential } from "./connection.ts";
import type { Host } from "./host.ts";
import { hasStatus, nullOn } from "./refusals.ts";
import { Rest } from "./rest.ts";
import { commentShape, login } from "./shapes.ts";

const needs =
  "The token needs the scopes write:repository and write:issue, and its account needs write access.";

const teamShape = z.object({ permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() });

/** Gitea offers as assignees everybody with write access, and also the members of teams that only read. */
async function isWritingAssignee(rest: Rest, person: string): Promise<boolean> {
  const assignees = await rest.get("/assignees", z.array(login));
  if (!assignees.some((it) => it.toLowerCase() === person.toLowerCase())) return false;
  // A person's repository has no teams.
  const teams = (await rest.get("/teams", z.array(teamShape)).catch(nullOn(405))) ?? [];
  const writes = (level = ""): boolean => ["write", "admin", "owner"].includes(level);
  if (teams.every(({ permission, units_map }) => writes(permission) || writes(units_map?.["repo.code"])))
    return true;
  const { slug, credential } = rest.host.place;
  throw new Refusal(
    "forbidden",
    `${slug} has a team that only reads, and Gitea tells only the repository's administrators who may write.`,
    `Make the account of ${credential} an administrator of the repository.`,
    { credential: true },
  );
}

export function connectGitea(context: ProjectContext, place: Place): Connection {
  const host: Host = {
    name: "Gitea",
    place,
    api: `${place.site}/api/v1`,
    headers: { accept: "application/json" },
    fullPage: { limit: 50 },
    needs,
    async token() {
      const value = await storedCredential(context, host);
      return { value, identity: value };
    },
  };
  const rest = new Rest(host);
  return {
    rest,
    mayWrite: askingOnce((person) =>
      hasWriteAccess(rest, person).catch((error) => {
        if (hasStatus(error, 403)) return isWritingAssignee(rest, person);
        throw error;
      }),
    ),
    // It has no pages.
    comments: (number) => rest.get(`/issues/${number}/comments`, z.array(commentShape)),
  };
}
