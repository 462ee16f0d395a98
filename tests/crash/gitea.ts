import { join } from "node:path";
import { startGitea } from "../support/gitea/server.ts";
import { startProxy } from "../support/proxy.ts";
import { repositoryAt } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";
import { notingMoves } from "./forge.ts";

/** A real Gitea as tracker and forge. While it is cut off, it still does what it is asked, and its replies are lost. */
export async function startGiteaForge({ factory }) {
  const host = await startGitea();
  const proxy = await startProxy(host.url);
  await factory.act("credential.set", { name: "GITEA_TOKEN", value: host.tokens.factory });
  return {
    async repository(name, files) {
      const { slug, call, pulls, releases, comments } = await host.repository(name, files);
      const path = join(host.dir, "data/gitea-repositories", `${slug}.git`);
      const issues = () => call("GET", "/issues?state=all&type=issues");
      async function repeated(number) {
        const texts = (await comments(number)).map(({ body }) => body);
        return texts.filter((text, index) => texts.indexOf(text) < index);
      }
      return {
        // The folder belongs to Gitea's user, so git opens it only if it is named.
        ...notingMoves(repositoryAt(path, { GIT_DIR: path }), "hooks/post-receive.d/moves"),
        settings: {
          repo: slug,
          tracker: "gitea",
          forge: "gitea",
          forgeUrl: proxy.url,
          publishReleases: true,
        },
        async check(same) {
          await eventually(async () => (await issues())[0].state === "closed", 60_000).catch(() => {});
          const [allIssues, allPulls] = [await issues(), await pulls()];
          same(
            "issues",
            allIssues.map(({ state }) => state),
            ["closed"],
          );
          same(
            "pull requests",
            allPulls.map(({ state }) => state),
            ["merged"],
          );
          same("releases", (await releases()).length, 1);
          for (const { number } of [...allIssues, ...allPulls])
            same("repeated comments", await repeated(number), []);
        },
      };
    },
    cut: () => proxy.spoil(/./, "drop reply", Infinity),
    stop: () => Promise.all([proxy.stop(), host.stop()]),
  };
}
