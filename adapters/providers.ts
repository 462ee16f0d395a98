import { Refusal } from "../core/contracts/refusal.ts";
import type { Ci } from "../core/ports/ci.ts";
import type { Deployment, Forge } from "../core/ports/forge.ts";
import type { Tracker } from "../core/ports/tracker.ts";
import { reportedDeployments } from "../db/releases/deployments.ts";
import { issuesAsCards } from "./issue-cards.ts";
import { overlay } from "./overlay.ts";
import type { ProjectContext, Registry } from "./registry.ts";

// A project's tracker, forge and CI, with what the factory does in the same way for every kind of them.

export function trackerOf(registry: Registry, context: ProjectContext): Tracker {
  const kind = context.project.tracker;
  const provided = registry.pick("tracker", kind, "tracker")(context);
  if ("list" in provided) return issuesAsCards(context, provided);
  if (!("board" in provided)) return provided;
  const remedy = "Its add-on has to register the board itself as the tracker. See docs/add-a-provider.md.";
  throw new Refusal("invalid", `The tracker ${kind} has a board of its own.`, remedy).at("tracker");
}

/** The event `deploy.reported` counts beside what the provider knows. */
async function withReported(
  { db, project }: ProjectContext,
  name: string,
  own: Deployment[],
): Promise<Deployment[]> {
  return [...own, ...(await reportedDeployments(db, project.name, name))].sort((a, b) => b.at - a.at);
}

export function forgeOf(registry: Registry, context: ProjectContext): Forge {
  const { forge: kind, ignoreCommentsFrom } = context.project;
  const forge = registry.pick("forge", kind, "forge")(context);
  const { site } = forge;
  return overlay(forge, {
    deployments: async (environment) =>
      withReported(context, environment, await forge.deployments(environment)),
    site:
      site &&
      overlay(site, {
        async discussion(number) {
          const said = await site.discussion(number);
          const feedback = said.feedback.filter(
            ({ author }) => !ignoreCommentsFrom.includes(author.toLowerCase()),
          );
          return { ...said, feedback };
        },
      }),
  });
}

/** A forge without a CI is refused, since checks that cannot be read must never pass for green. */
export function ciOf(registry: Registry, context: ProjectContext): Ci {
  const kind = context.project.forge;
  if (!registry.kinds().ci?.includes(kind))
    throw new Refusal(
      "invalid",
      `The forge ${kind} has no CI.`,
      "Its add-on has to register a ci of the same kind.",
    ).at("forge");
  const ci = registry.pick("ci", kind)(context);
  return overlay(ci, {
    runs: async (workflow, branch) => withReported(context, workflow, await ci.runs(workflow, branch)),
  });
}
