import type { ProjectPorts } from "../../../adapters/project-ports.ts";
import { short } from "../../../core/contracts/card.ts";
import type { EffectOf } from "../../../core/contracts/jobs/effect.ts";
import type { Deployment } from "../../../core/ports/forge.ts";
import { fetchRepository } from "../../base/branch.ts";
import type { EffectContext } from "../handler.ts";

const REQUEST_MS = 10_000;
const BODY_BYTES = 256 * 1024;

type Observation = EffectOf<"observe">;

/** What is still missing. `final` means that waiting longer is of no use. */
export type Lack = { reason: string; final?: boolean } | null;

async function get(url: string, signal: AbortSignal): Promise<{ body: string } | { reason: string }> {
  try {
    // A redirect is not followed: it may well lead to a sign-in page that answers 200.
    const response = await fetch(url, {
      redirect: "manual",
      signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_MS)]),
    });
    let body = Buffer.alloc(0);
    for await (const chunk of response.body ?? []) {
      body = Buffer.concat([body, chunk]);
      if (body.length > BODY_BYTES) break;
    }
    return response.ok ? { body: body.toString() } : { reason: `${url} answers ${response.status}.` };
  } catch (error) {
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    return { reason: `${url} does not answer (${cause instanceof Error ? cause.message : cause}).` };
  }
}

export async function healthLack(url: string, signal: AbortSignal): Promise<Lack> {
  const answer = await get(url, signal);
  return "reason" in answer ? answer : null;
}

/** An environment may run a commit that is newer than the last fetch. */
export async function resolve(ports: ProjectPorts, ids: string[]): Promise<Map<string, string>> {
  const known = await ports.mirror.resolve(ids);
  if (ids.length === 0 || known.has(ids[0] ?? "")) return known;
  await fetchRepository(ports);
  return ports.mirror.resolve(ids);
}

const counts = async (
  { mirror }: EffectContext,
  running: string,
  { commit, exactSince }: Observation,
): Promise<boolean> => (exactSince === null ? mirror.contains(running, commit) : running === commit);

/** The repository's commits that a version page names: at least one. */
export async function commitsNamedBy(
  ports: ProjectPorts,
  url: string,
  signal: AbortSignal,
): Promise<{ commits: string[] } | { reason: string }> {
  const answer = await get(url, signal);
  if ("reason" in answer) return answer;
  // The "g" is how git describe writes one.
  const ids = [...answer.body.toLowerCase().matchAll(/(?<![0-9a-z])g?([0-9a-f]{7,40})(?![0-9a-z])/g)].map(
    ([, id]) => id ?? "",
  );
  const commits = [...new Set((await resolve(ports, [...new Set(ids)].slice(0, 50))).values())];
  return commits.length > 0 ? { commits } : { reason: `${url} names no commit of this repository.` };
}

export async function versionLack(
  context: EffectContext,
  url: string,
  effect: Observation,
  signal: AbortSignal,
): Promise<Lack> {
  const named = await commitsNamedBy(context, url, signal);
  if ("reason" in named) return named;
  // Of several commits, nothing says which one runs. So each has to do.
  for (const running of named.commits) {
    if (!(await counts(context, running, effect)))
      return { reason: `${url} says that it runs ${short(running)}.` };
  }
  return null;
}

export async function deploymentLack(
  context: EffectContext,
  what: string,
  all: Deployment[],
  effect: Observation,
): Promise<Lack> {
  const recent = all.filter(({ at }) => at >= (effect.exactSince ?? 0));
  const own = recent.find(({ commit }) => effect.commit.startsWith(commit));
  const live = recent.find(({ status }) => status === "success");
  // The latest success is what runs, unless this commit is reported to have failed since.
  const failed = own?.status === "failure" && (!live || recent.indexOf(own) < recent.indexOf(live));
  const running = live && !failed && (await resolve(context, [live.commit])).get(live.commit);
  if (running && (await counts(context, running, effect))) return null;
  if (own?.status === "failure") {
    // A failure that a person has already answered gets the whole window to be put right.
    return { reason: `${what} of ${short(effect.commit)} failed.`, final: own.at >= context.job.resumedAt };
  }
  return { reason: `${what} of ${short(effect.commit)} has not been reported as successful.` };
}
