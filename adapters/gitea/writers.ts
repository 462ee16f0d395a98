import { z } from "zod";
import { hasWriteAccess } from "../github-style/connection.ts";
import { nullOn } from "../github-style/refusals.ts";
import type { Rest } from "../github-style/rest.ts";
import { login } from "../github-style/shapes.ts";

// Gitea has no one answer to who may write. It gives a person's permission only to an administrator, and as "none"
// where that comes from a team. Its list of assignees has all who may write, and also teams that only read.

const teamShape = z.object({
  id: z.number(),
  name: z.string(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});
type Team = z.infer<typeof teamShape>;

const writes = ({ permission, units_map }: Team): boolean =>
  [permission, units_map?.["repo.code"]].some(
    (level) => level === "write" || level === "admin" || level === "owner",
  );

/** A repository that a person owns has no teams, and answers 405. */
const teamsOf = async (rest: Rest): Promise<Team[]> =>
  (await rest.get("/teams", z.array(teamShape)).catch(nullOn(405))) ?? [];

/** Null where the token may not know: that takes a member of the team, or an owner. */
async function isMember(rest: Rest, { id }: Team, person: string): Promise<boolean | null> {
  const members = await rest.list(`${rest.api.url}/teams/${id}/members`, login).catch(nullOn(403, 404));
  return members?.includes(person) ?? null;
}

/** Whoever cannot be shown to have write access counts as having none. */
export async function mayWriteOnGitea(rest: Rest, person: string): Promise<boolean> {
  if (await hasWriteAccess(rest, person).catch(nullOn(403))) return true;
  if (!(await rest.get("/assignees", z.array(login))).includes(person)) return false;
  const teams = await teamsOf(rest);
  const inReading = await Promise.all(
    teams.filter((team) => !writes(team)).map((team) => isMember(rest, team, person)),
  );
  if (inReading.every((member) => member === false)) return true;
  return (await Promise.all(teams.filter(writes).map((team) => isMember(rest, team, person)))).includes(true);
}

/** The teams that only read, and whose members the token cannot tell from people who may write. */
export async function opaqueTeams(rest: Rest): Promise<string[]> {
  const names: string[] = [];
  for (const team of await teamsOf(rest))
    if (!writes(team) && (await isMember(rest, team, "")) === null) names.push(team.name);
  return names;
}
