import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { giteaRunner } from "../support/gitea/runner.ts";
import { onHost } from "../support/hosts.ts";
import { eventually } from "../support/waiting.ts";

const job = { "runs-on": "any", steps: [{ run: "true" }] };

onHost("gitea", "what only Gitea has", (world) => {
  test("a red job of Actions gets its own log to the repair, and the deploy workflow's run is observed", async () => {
    const shop = await world.project({
      manifest: { merge_policy: "auto", post_merge_deploy: { workflow: "deploy.yml" } },
      files: {
        ".gitea/workflows/ci.yml": { name: "CI", on: "pull_request", jobs: { lint: job, test: job } },
        // So that a job's place in its run is not also its id.
        ".gitea/workflows/once.yml": {
          on: { push: { branches: ["main"] } },
          jobs: { never: { ...job, "runs-on": "none" } },
        },
        ".gitea/workflows/deploy.yml": {
          on: { push: { branches: ["main"], paths: ["hello.txt"] } },
          jobs: { build: job, ship: { ...job, needs: "build" } },
        },
      },
      agent: { repair: "touch mended" },
    });
    await shop.repo.protect({ checks: ["CI / * (pull_request)"] });
    const runNext = await giteaRunner(world.host, shop.repo);
    const card = await shop.card();
    const first = await shop.watching(card);
    for (const _ of [1, 2]) await runNext((name) => [name === "lint", `output of ${name}`]);
    // Gitea 1.25 lets only the owner find a job's id.
    await card.waitsOn("ci");
    const { checks } = await world.factory.act("doctor", { project: shop.name });
    expect(checks).toContainEqual(
      expect.objectContaining({ status: "warning", remedy: expect.stringContaining("owner's token") }),
    );
    await world.factory.act("credential.set", { name: "OWNER", value: world.host.tokens.owner });
    await world.factory.act("project.set", { name: shop.name, forgeCredential: "OWNER" });
    await eventually(() => card.answer("resume"));
    await shop.watching(card, first.head);
    expect(shop.agent.prompt("repair")).toContain("=== CI / test (pull_request) ===\noutput of test");
    for (const _ of [1, 2]) await runNext(() => [true, "fine"]);
    await eventually(async () => (await card.show()).job?.status.includes("observe: workflow deploy.yml"));
    await runNext(() => [true, "built"]);
    const asked = () => world.proxy.requests(new RegExp(`${shop.name}/actions/tasks`)).length;
    const before = asked();
    await eventually(() => asked() > before + 1);
    expect((await card.show()).job.outcome).toBeNull();
    await runNext(() => [true, "shipped"]);
    await card.ends("done");
  });

  test("in an organization, write access comes from teams", async () => {
    const { api } = world.host;
    await api("POST", "/orgs", { username: "guild" });
    const units = ["repo.code", "repo.issues", "repo.pulls"];
    async function team(name, level, people) {
      const units_map = Object.fromEntries(units.map((unit) => [unit, level]));
      const { id } = await api("POST", "/orgs/guild/teams", {
        name,
        units_map,
        permission: "read",
        includes_all_repositories: true,
      });
      for (const person of people) await api("PUT", `/teams/${id}/members/${person}`);
      return id;
    }
    await team("writers", "write", ["member", "factory"]);
    const shop = await world.project({ organization: "guild", agent: { adjust: "touch adjusted" } });
    expect(shop.checks.filter(({ status }) => status === "failed")).toEqual([]);
    const card = shop.at(
      await shop.repo.openIssue({ title: "From a team", labels: ["beeverforge"] }, "member"),
    );
    const { pullRequest } = await card.waitsOn("merge");

    const readers = await team("readers", "read", ["stranger"]);
    const { checks } = await world.factory.act("doctor", { project: shop.name });
    expect(checks).toContainEqual(
      expect.objectContaining({ status: "failed", remedy: expect.stringContaining("read:organization") }),
    );
    await api("PUT", `/teams/${readers}/members/factory`);
    const value = await world.host.token({
      as: "factory",
      scopes: ["write:repository", "write:issue", "read:organization"],
    });
    await world.factory.act("credential.set", { name: "WIDER", value });
    const changed = await world.factory.act("project.set", { name: shop.name, forgeCredential: "WIDER" });
    expect(changed.checks.filter(({ status }) => status === "failed")).toEqual([]);
    await shop.repo.comment(pullRequest.number, "from a reader", "stranger");
    await shop.repo.comment(pullRequest.number, "from a writer", "member");
    await eventually(() => shop.agent.launches().includes("adjust"));
    await card.waitsOn("merge");
    expect(shop.agent.prompt("adjust")).toContain("from a writer");
    expect(shop.agent.prompt("adjust")).not.toContain("from a reader");
  });

  test("a person's WIP stays on the title, and keeps the merge back", async () => {
    const shop = await world.project({ manifest: { merge_policy: "auto" } });
    await shop.repo.protect({ checks: ["ci"] });
    const card = await shop.card();
    const { branch, head, pullRequest } = await shop.watching(card);
    await shop.repo.call("PATCH", `/pulls/${pullRequest.number}`, { title: "WIP: not yet" });
    shop.push(branch, { more: "" });
    await shop.repo.status((await shop.watching(card, head)).head, "ci", "success");
    expect((await card.waitsOn("forge")).wait.message).toMatch(/work in progress/i);
  });

  test("a signed webhook brings the reading forward, and nothing in it is believed", async () => {
    const { factory } = world;
    const shop = await world.project();
    const url = `${factory.url}/webhooks/${shop.name}`;
    const body = JSON.stringify({
      action: "labeled",
      issue: { number: 7, title: "Forged", labels: [{ name: "beeverforge" }] },
    });
    const post = async (secret) => {
      const headers = {
        "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
      };
      return (await fetch(url, { method: "POST", headers, body })).status;
    };
    expect(await post("")).toBe(401);
    await factory.act("credential.set", { name: "WEBHOOK_SECRET", value: "a shared secret" });
    expect([await post("another secret"), await post("a shared secret")]).toEqual([401, 202]);

    await shop.repo.call("POST", "/hooks", {
      type: "gitea",
      active: true,
      events: ["issues", "issue_label"],
      config: { url, content_type: "json", secret: "a shared secret" },
    });
    // Counting as a request keeps a reading that is under way from setting its own time.
    await factory.sql`update work set due_at = now() + interval '1 hour', version = default where kind = 'poll' and key = ${shop.name}`;
    await shop.card("Real");
    await eventually(() => shop.agent.launches().length > 0);
    expect((await factory.act("card.list", { project: shop.name })).map(({ title }) => title)).toEqual([
      "Real",
    ]);
  });
});
