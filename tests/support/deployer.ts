import { once } from "node:events";
import { createServer } from "node:http";

/**
 * Environments for a repository. By default staging runs main and prod the newest tag. Set `runs[name]` to a
 * function that gives another commit, or `health[name]` to a status.
 */
export async function startDeployer() {
  const runs = {};
  const health = {};
  const server = createServer((request, response) => {
    const [, name, what] = request.url.split("/");
    try {
      if (what === "version") return response.end(JSON.stringify({ commit: runs[name]() }));
      return response.writeHead(health[name] ?? 200, { location: "/sign-in" }).end();
    } catch {
      return response.writeHead(502).end();
    }
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const at = (name, timeout_minutes) => {
    const base = `http://127.0.0.1:${server.address().port}/${name}`;
    return { health_url: `${base}/health`, version_url: `${base}/version`, timeout_minutes };
  };
  return {
    runs,
    health,
    /** The manifest's `environments`. */
    environments: (minutes = 2) => ({ staging: at("staging", minutes), prod: at("prod", minutes) }),
    follow(repository) {
      runs.staging = () => repository.tip();
      runs.prod = () => repository.tip(repository.git("tag", "--list", "--sort=-v:refname").split("\n")[0]);
    },
  };
}

/** How long an environment is watched in a test that wants it not to be reached. */
export const SHORT_MINUTES = 0.02;

/** A project that merges by itself, with staging, prod and the release v1.0.0. Pass N adds the file `change-N`. */
export async function deployedProject(factory, minutes, manifest = {}, roles = {}) {
  const deployer = await startDeployer();
  const shop = await factory.project({
    manifest: { merge_policy: "auto", environments: deployer.environments(minutes), ...manifest },
    agent: { implement: "touch change-$N", ...roles },
  });
  shop.repo.git("tag", "v1.0.0");
  deployer.follow(shop.repo);
  return { ...shop, deployer };
}
