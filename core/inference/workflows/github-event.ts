import { type Context, partly } from "./expressions.ts";
import { get, valuesOf, type Yaml } from "./source.ts";

// The event by which a pull request starts a workflow of GitHub Actions, and what its expressions see of it.

const USUAL_BASE = /^(?:main|master|trunk|dev(?:elop(?:ment)?)?|\*+)$/;
/** Commands get this variable if they use it. */
export const WORKSPACE = "$GITHUB_WORKSPACE";

/** An ordinary pull request: by a person, ready for review, and without labels. */
export function contextFor(event: string): Context {
  const pull = partly("github.event.pull_request", {
    draft: false,
    merged: false,
    labels: [],
    user: { login: "someone" },
  });
  const isPush = event === "push";
  const github = partly("github", {
    event_name: event,
    ref: isPush ? "refs/heads/change" : "refs/pull/1/merge",
    ref_name: "change",
    ref_type: "branch",
    head_ref: "change",
    sha: "HEAD",
    actor: "someone",
    workspace: WORKSPACE,
    event: partly("github.event", {
      action: "opened",
      inputs: null,
      label: null,
      repository: partly("github.event.repository", { default_branch: "main" }),
      ...(!isPush && { head_commit: null }),
      pull_request: isPush ? null : pull,
    }),
  });
  return {
    github,
    gitea: github,
    forge: github,
    forgejo: github,
    runner: partly("runner", { os: "Linux", arch: "X64", temp: "/tmp", workspace: "/tmp", debug: "" }),
    ...Object.fromEntries(["secrets", "vars", "needs", "steps", "strategy"].map((it) => [it, partly(it)])),
  };
}

/** The event by which a pull request starts this workflow. A push to any branch is one. */
export function triggerOf(on: Yaml): { event: string; isFiltered: boolean } | null {
  const has = (event: string): boolean =>
    valuesOf(on).includes(event) || (on instanceof Map && on.has(event));
  const [types, bases, branches] = [
    get(on, "pull_request", "types"),
    get(on, "pull_request", "branches"),
    get(on, "push", "branches"),
  ].map(valuesOf) as [string[], string[], string[]];
  if (has("pull_request") && (types.length === 0 || types.some((it) => /^(?:opened|synchronize)/.test(it)))) {
    const isForOthers = bases.length > 0 && !bases.some((it) => USUAL_BASE.test(it));
    return { event: "pull_request", isFiltered: isForOthers || Boolean(get(on, "pull_request", "paths")) };
  }
  const isForAny =
    branches.length > 0
      ? branches.some((it) => /^\*+$/.test(it))
      : !get(on, "push", "tags") || get(on, "push", "branches-ignore");
  return has("push") && isForAny ? { event: "push", isFiltered: Boolean(get(on, "push", "paths")) } : null;
}
