import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Hono } from "hono";
import { git } from "../../adapters/git/run.ts";

/**
 * Stands in for a team's own deployment, which the factory only observes. Staging runs the tip of main, and
 * production the highest tag. Each request is answered by the code of that commit.
 */
export function deployer(repo: string, checkoutsDir: string): Hono {
  const checkouts = new Map<string, Promise<string>>();

  async function checkOut(commit: string): Promise<string> {
    const dir = join(checkoutsDir, commit);
    if (existsSync(dir)) return dir;
    const draft = `${dir}.new`;
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft, { recursive: true });
    const env = { GIT_INDEX_FILE: join(draft, ".index") };
    await git(repo, [`--work-tree=${draft}`, "read-tree", "-u", "--reset", commit], { env });
    await rename(draft, dir);
    return dir;
  }

  async function commitOf(environment: string): Promise<string> {
    const newestTag = async (): Promise<string> =>
      git(repo, ["for-each-ref", "--count=1", "--sort=-v:refname", "--format=%(refname)", "refs/tags"]);
    return git(repo, ["rev-parse", `${environment === "prod" ? await newestTag() : "main"}^{commit}`]);
  }

  return new Hono().get("/:environment{staging|prod}/*", async (c) => {
    const environment = c.req.param("environment");
    const commit = await commitOf(environment);
    const { pathname, search } = new URL(c.req.url);
    const path = pathname.slice(environment.length + 1) || "/";
    if (path === "/version") return c.json({ commit });
    const checkout = checkouts.get(commit) ?? checkOut(commit);
    checkouts.set(commit, checkout);
    const { handle } = await import(pathToFileURL(join(await checkout, "app.js")).href);
    const { status, body } = await handle(path + search);
    return typeof body === "string" ? c.html(body, status) : c.json(body, status);
  });
}
