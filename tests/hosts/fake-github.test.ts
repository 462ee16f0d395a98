import { execFile } from "node:child_process";
import { sign } from "node:crypto";
import { promisify } from "node:util";
import { afterEach, beforeEach, expect, test } from "vitest";
import { findOperation, replyProblems } from "../support/github/description.ts";
import { GIT_ENV } from "../support/github/git.ts";
import { startGithub } from "../support/github/index.ts";

let host = null;
let shop = null;

beforeEach(async () => {
  host = await startGithub();
  shop = await host.repository("shop", { "a.txt": "a\n" });
});

afterEach(async () => {
  await host.stop();
  expect(host.violations).toEqual([]);
});

/** A path without a leading slash is within the repository. */
async function call(route, body, { token = host.tokens.factory, ...headers } = {}) {
  const [method, path] = route.split(" ");
  const url = host.url + (path.startsWith("/") ? path : `/api/v3/repos/${shop.slug}${path && "/"}${path}`);
  const reply = await fetch(url, {
    method,
    headers: { authorization: `Bearer ${token}`, ...headers },
    body: JSON.stringify(body),
  });
  const text = await reply.text();
  const isJson = reply.headers.get("content-type")?.includes("json");
  return {
    status: reply.status,
    headers: Object.fromEntries(reply.headers),
    body: isJson ? JSON.parse(text) : text,
  };
}

const get = async (path) => (await call(`GET ${path}`)).body;
const graphql = async (query, variables) => (await call("POST /api/graphql", { query, variables })).body;

function push(ref, token = host.tokens.factory) {
  const url = `${host.url.replace("//", `//x-access-token:${token}@`)}/${shop.slug}.git`;
  return promisify(execFile)("git", ["-C", shop.clone.path, "push", url, `HEAD:refs/heads/${ref}`], {
    env: GIT_ENV,
  });
}

async function propose(head, files, body) {
  shop.clone.git("checkout", "--quiet", "--detach", "main");
  shop.clone.commit(files);
  await push(head);
  return (await call("POST pulls", { title: head, head, base: "main", body })).body;
}

test("what the description does not allow is a violation", async () => {
  await call("GET tickets");
  await call("GET issues?state=merged&order=asc");
  await call("POST issues", { titel: "Misspelt" });
  await call("GET issues?milestone=1");
  expect(host.violations.splice(0).map((line) => line.split(": ")[1])).toEqual([
    "the route is not described",
    "state must be equal to one of the allowed values",
    "query parameter order is not described",
    "body must have required property 'title'",
    "body/titel is not described",
    "the fake does not implement the parameter milestone",
  ]);
  const { operation } = findOperation("GET", "/repos/owner/shop/issues/1");
  expect(replyProblems(operation, { status: 200, body: { number: "1" } })).toHaveLength(1);
  expect(replyProblems(operation, { status: 202 })).toHaveLength(1);
});

test("issues come in pages, keep their history, and cost nothing to read while unchanged", async () => {
  for (let count = 0; count < 500; count++) await shop.openIssue({ title: "Old", body: "First" }, "stranger");
  const { headers, body } = await call("GET issues?per_page=100");
  expect([body.length, headers.link]).toEqual([100, expect.stringContaining('page=5>; rel="last"')]);
  await call("GET issues?per_page=100", undefined, { "if-none-match": headers.etag });
  expect(host.requests.at(-1)).toMatchObject({ status: 304, counted: false });

  await call("POST labels", { name: "Bug" });
  expect((await call("POST labels", { name: "bug" })).body.errors[0].code).toBe("already_exists");
  await call("PATCH labels/bug", { color: "ff0000" });
  await call("POST issues/1/labels", { labels: ["bug", "a: b"] });
  await call("DELETE issues/1/labels/a%3A%20b");
  await call("PATCH issues/1", { title: "New", body: "Second", state: "closed" });
  const { id } = (await call("POST issues/1/comments", { body: "Begun" })).body;
  await call(`PATCH issues/comments/${id}`, { body: "Done" });
  expect(await shop.issue(1)).toEqual({ title: "New", body: "Second", state: "closed", labels: ["Bug"] });
  expect(await get("issues/1/comments")).toMatchObject([{ body: "Done", user: { login: "factory" } }]);
  expect((await get("issues/1/events")).map(({ event }) => event).join()).toBe(
    "labeled,labeled,unlabeled,renamed,closed",
  );
  const { data } = await graphql(
    `query($n: Int!) { repository(owner: "owner", name: "shop") { issue(number: $n) {
      userContentEdits(first: 9) { nodes { editor { login } } } } } }`,
    { n: 1 },
  );
  expect(data.repository.issue.userContentEdits.nodes.map(({ editor }) => editor.login)).toEqual([
    "factory",
    "stranger",
  ]);
  await shop.deleteIssue(2);
  expect((await call("GET issues/2")).status).toBe(410);
});

test.each(["merge", "squash", "rebase"])(
  "a protected branch takes a %s once its demands are met",
  async (method) => {
    await call("POST issues", { title: "Ticket" });
    const { number, head } = await propose("one", { "a.txt": "one\n" }, "Fixes #1");
    const rival = await propose("two", { "a.txt": "two\n" });
    shop.clone.git("checkout", "--quiet", "main");
    shop.clone.commit({ "b.txt": "b" });
    await shop.protect({ checks: ["test"], approvals: 1 });
    await expect(push("main")).rejects.toThrow("GH006");
    shop.clone.git("push", "origin", "main");
    expect((await get("branches/main")).protection.required_status_checks.contexts).toEqual(["test"]);
    expect((await call("POST pulls", { title: "Again", head: "one", base: "main" })).status).toBe(422);
    await call(`POST pulls/${number}/requested_reviewers`, { reviewers: ["member"] });

    const merge = async (sha) =>
      (await call(`PUT pulls/${number}/merge`, { sha, merge_method: method })).status;
    await shop.status(head.sha, "test", "success");
    expect([await merge(rival.head.sha), await merge(head.sha)]).toEqual([409, 405]);
    await shop.review(number, { verdict: "pending" }, "owner");
    await shop.review(
      number,
      { verdict: "approve", comments: [{ path: "a.txt", line: 1, body: "Fine" }] },
      "member",
    );
    expect(await get(`pulls/${number}/reviews`)).toMatchObject([{ state: "APPROVED" }]);
    expect(await get(`pulls/${number}/comments`)).toMatchObject([{ line: 1, body: "Fine" }]);
    expect(await merge(head.sha)).toBe(200);

    shop.clone.git("pull", "--ff-only");
    expect([shop.clone.show("a.txt"), shop.clone.show("b.txt")]).toEqual(["one", "b"]);
    expect(shop.clone.merges()).toHaveLength(method === "merge" ? 1 : 0);
    expect(await get("pulls?state=all&head=owner:one")).toMatchObject([
      { merge_commit_sha: shop.clone.tip() },
    ]);
    expect(await get("issues")).toMatchObject([{ number: rival.number, pull_request: {} }]);
    expect((await get(`pulls/${rival.number}`)).mergeable).toBe(null);
    expect((await get(`pulls/${rival.number}`)).mergeable_state).toBe("dirty");
  },
);

test("a pull request follows its branch, and is merged by a push or by the queue", async () => {
  const queued = await propose("queued", { "b.txt": "b" });
  await propose("pushed", { "c.txt": "c" });
  const head = shop.clone.commit({ "c.txt": "cc" });
  shop.clone.git("push", "origin", "HEAD:pushed", "HEAD:main");
  expect((await shop.pulls())[1]).toMatchObject({ state: "merged", head });

  await call("PATCH pulls/1", { title: "Renamed" });
  await shop.rules([
    { type: "merge_queue" },
    { type: "pull_request", parameters: { allowed_merge_methods: ["merge"] } },
  ]);
  expect(await get("rules/branches/main")).toHaveLength(2);
  await expect(shop.mergePull(1)).rejects.toThrow("merge queue");
  const input = { pullRequestId: queued.node_id, expectedHeadOid: queued.head.sha };
  await graphql(
    "mutation($input: EnqueuePullRequestInput!) { enqueuePullRequest(input: $input) { clientMutationId } }",
    { input },
  );
  const { data } = await graphql(
    '{ repository(owner: "owner", name: "shop") { pullRequest(number: 1) { isInMergeQueue } } }',
  );
  expect(data.repository.pullRequest.isInMergeQueue).toBe(true);
  await shop.runQueue();
  expect(await get("pulls/1")).toMatchObject({ merged: true, title: "Renamed" });
});

test("checks, logs, workflow runs and deployments can be read", async () => {
  const commit = shop.clone.tip();
  expect(await get(`commits/${commit}/status`)).toMatchObject({ state: "pending", statuses: [] });
  await shop.status(commit, "lint", "failure", { url: host.url });
  expect((await get(`commits/${commit}/status`)).state).toBe("failure");
  await shop.checkRun(commit, "test", "pending");
  const id = await shop.checkRun(commit, "test", "failure", {
    log: "Broken\n",
    annotations: [{ path: "a.txt", message: "Here" }],
  });
  expect((await get(`commits/${commit}/check-runs`)).check_runs).toMatchObject([
    { id, conclusion: "failure" },
  ]);
  expect(await get(`check-runs/${id}/annotations`)).toMatchObject([{ message: "Here" }]);
  expect(await get(`actions/jobs/${id}/logs`)).toMatch(/Z Broken\n$/);
  expect(host.logRequests).toMatchObject([{ authorized: false }]);

  await shop.workflowRun({ file: "deploy.yml", name: "Deploy", commit, state: "success" });
  expect((await get("actions/workflows")).workflows).toMatchObject([{ name: "Deploy" }]);
  expect((await get(`actions/runs?head_sha=${commit}`)).total_count).toBe(1);
  expect((await get("actions/workflows/deploy.yml/runs?branch=other")).total_count).toBe(0);
  const first = await shop.deployment("staging", commit, "success");
  await shop.deployment("staging", shop.clone.commit({}), "success");
  expect(await get("deployments?environment=staging")).toMatchObject([{}, { sha: commit }]);
  expect(await get(`deployments/${first}/statuses`)).toMatchObject([
    { state: "inactive" },
    { state: "success" },
  ]);
});

test("a token gets only what it was granted, and nothing during a rate limit", async () => {
  const read = (token) => call("GET issues", undefined, { token });
  expect(await call("GET ")).toMatchObject({
    headers: { "x-oauth-scopes": "repo, workflow" },
    body: { default_branch: "main", full_name: "owner/shop", has_issues: true, archived: false },
  });
  expect((await get("collaborators/stranger/permission")).permission).toBe("read");
  expect((await read("wrong")).status).toBe(401);
  expect((await read(host.token({ scopes: [] }))).status).toBe(404);
  expect((await read(host.token({ permissions: {} }))).headers["x-accepted-github-permissions"]).toBe(
    "issues=read",
  );
  await expect(push("one", host.tokens.stranger)).rejects.toThrow("403");
  shop.clone.commit({ ".github/workflows/ci.yml": "" });
  await expect(push("one", host.token({ scopes: ["repo"] }))).rejects.toThrow("`workflow` scope");
  host.rateLimit({ seconds: 60 });
  expect(await read()).toMatchObject({ status: 403, headers: { "x-ratelimit-remaining": "0" } });
});

test("an App trades its signed JWT for a token that acts as a bot until it expires", async () => {
  const app = host.app();
  const now = Math.floor(Date.now() / 1000);
  const signed = [{ alg: "RS256" }, { iss: app.id, iat: now - 60, exp: now + 500 }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const jwt = {
    token: `${signed}.${sign("sha256", Buffer.from(signed), app.privateKey).toString("base64url")}`,
  };
  expect((await call("GET installation", undefined, { token: `${signed}.AAAA` })).status).toBe(401);
  const { id } = (await call("GET installation", undefined, jwt)).body;
  const { token } = (await call(`POST /api/v3/app/installations/${id}/access_tokens`, undefined, jwt)).body;
  expect((await call("POST issues", { title: "Ticket" }, { token })).body.user.type).toBe("Bot");
  app.expireTokens();
  expect((await call("GET issues", undefined, { token })).status).toBe(401);
});
