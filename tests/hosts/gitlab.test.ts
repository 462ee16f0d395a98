import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { markedPart } from "../../core/formats/pulls/parts.ts";
import { BOT, MAINTAINER } from "../support/gitlab/common.ts";
import { gitlabPorts } from "../support/gitlab/ports.ts";

const { host, proxy, vault, setUp } = await gitlabPorts();
const NOISY = "/close\n\n```\n/merge\n```\n\r/approve\n@all\n/usr/bin stays\n/LOCK";
const refusal = (promise) =>
  promise.then(
    () => ({}),
    (error) => error,
  );

describe("issues", () => {
  test("quick actions and @all stay text, and the text reads back", async () => {
    const { board, repo, site, change } = await setUp();
    const { reference, body } = await board.create({ title: "Noisy", body: NOISY });
    expect(body.replace("@\u2060", "@")).toBe(NOISY.replace("\r", ""));
    await board.edit(reference, { body: `${NOISY}\n/reopen` });
    for (const words of [NOISY, `${NOISY}\n/draft`]) await board.comment(reference, "progress", words);
    const { number, save } = await change(undefined, { body: markedPart("evidence", NOISY) });
    await save({ body: markedPart("evidence", "/ready") });
    await site.comment(number, "note", NOISY);
    expect(await repo.acted()).toEqual([]);
    expect((await repo.pulls())[0].body).toMatch(/^<!--[^>]*>\s+\u2060\/ready\s+<!--[^>]*>$/);
    await repo.comment(Number(reference), "/close");
    expect(await repo.acted()).toEqual(["owner: /close"]);
  });

  test("a comment is noticed though GitLab leaves the issue's time as it is, also by a poll that comes late", async () => {
    const { board, repo } = await setUp();
    const quiet = await repo.openIssue({ title: "Quiet" });
    host.wait(30_000);
    await repo.openIssue({ title: "Later" });
    const { issues, latest } = await board.list(null);
    const timeOf = (all) => all.find(({ reference }) => reference === `${quiet}`).updatedAt;
    host.wait(10_000);
    await repo.comment(quiet, "Blue.");
    host.wait(600_000);
    expect(timeOf((await board.list(latest)).issues)).toBeGreaterThan(timeOf(issues));
  });

  test("every page is read, and from this server", async () => {
    const { board, repo } = await setUp();
    for (let count = 0; count < 205; count++) await repo.openIssue({ title: `Issue ${count}` });
    for (let count = 0; count < 101; count++) await repo.comment(1, `Note ${count}`);
    expect((await board.list(null)).issues).toHaveLength(205);
    expect((await board.comments("1")).at(-1).text).toBe("Note 100");
  });

  test("only Developers and above may write, and no other program", async () => {
    const { board, repo } = await setUp();
    const logins = ["owner", "member", "member-in-waiting", "reporter", "outsider", BOT, "mem"];
    const answers = await Promise.all(logins.map(board.mayWrite));
    expect(logins.filter((_, at) => answers[at])).toEqual(["owner", "member"]);
    await repo.openIssue({ title: "A", body: "- [ ] one", labels: ["BeeverForge"] }, "reporter");
    const { at, ...labelling } = await board.labelling("1", "beeverforge");
    expect(labelling).toEqual({ by: "reporter", mayWrite: false });
    await repo.editIssue(1, { title: "B" }, "member");
    expect(await board.strangersEdit(await board.issue("1"), at)).toBe(null);
    await repo.editIssue(1, { body: "- [x] one\n\nAnd something else." }, "reporter");
    expect(await board.strangersEdit(await board.issue("1"), at)).toEqual({ by: "reporter" });
    await board.relabel("1", [], ["beeverforge"]);
    expect((await repo.issue(1)).labels).toEqual([]);
    expect(await (await setUp({ grant: { as: BOT } })).board.mayWrite(BOT)).toBe(true);
  });

  test("a confidential issue has a card only in a private project", async () => {
    const { board, repo } = await setUp();
    await repo.openIssue({ title: "A hole", confidential: true, labels: ["beeverforge"] });
    expect((await board.list(null)).issues).toHaveLength(1);
    await repo.settings({ visibility: "public" });
    expect([(await board.list(null)).issues, await board.issue("1")]).toEqual([[], null]);
    expect(await board.check()).toContainEqual(
      expect.objectContaining({ name: "confidential issues", status: "warning" }),
    );
  });

  test("a confidential issue has no card if the code is elsewhere", async () => {
    const tickets = await host.repository("tickets");
    await tickets.openIssue({ title: "A hole", confidential: true, labels: ["beeverforge"] });
    for (const forge of [{}, { forge: "local", repo: "/srv/shop.git", forgeUrl: null }]) {
      const { board } = await setUp({ trackerRepo: tickets.slug, trackerUrl: proxy.url, ...forge });
      expect([(await board.list(null)).issues, await board.issue("1")]).toEqual([[], null]);
      expect(await board.check()).toContainEqual(expect.objectContaining({ name: "confidential issues" }));
    }
  });

  test("nothing is emailed to the sender of a Service Desk ticket, and the team answers in private", async () => {
    const { board, repo } = await setUp();
    for (const sender of ["customer@example.test", null]) {
      const number = await repo.openIssue({ title: "It is broken", sender });
      proxy.spoil(/^POST .*\/notes$/, "drop reply");
      for (const _ of [1, 2]) await refusal(board.comment(`${number}`, "question", "Which table?"));
      await repo.comment(number, "Orders.", "member", { internal: true });
    }
    const heard = async (id) => (await board.comments(id)).map(({ key, text }) => key ?? text);
    expect([await heard("1"), await heard("2")]).toEqual([["question", "Orders."], ["question"]]);
    await repo.settings({ visibility: "public" });
    expect([await heard("1"), await repo.acted()]).toEqual([["question"], []]);
  });

  test.each(["added %s", "hat %s hinzugefügt", "%sを追加しました"])(
    "nothing is emailed to somebody who was added to an ordinary issue: %j",
    async (words) => {
      const { board, repo } = await setUp();
      for (const title of ["It is broken", "It is slow"]) await repo.openIssue({ title });
      await repo.addEmail(1, "customer@example.test", words);
      await repo.editIssue(2, { title: "Mail to sales@example.test is slow" });
      for (const number of [1, 2]) {
        await board.comment(`${number}`, "question", "Which table?");
        await repo.comment(number, "Orders.", "member", { internal: true });
      }
      const heard = async (id) => (await board.comments(id)).map(({ key, text }) => key ?? text);
      expect([await heard("1"), await heard("2"), await repo.acted()]).toEqual([
        ["question", "Orders."],
        ["question"],
        [],
      ]);
    },
  );

  test("links that block arrive, also from another project", async () => {
    const [other, { board, repo }] = [await setUp(), await setUp()];
    for (const title of ["A", "B", "C"]) await repo.openIssue({ title });
    await other.repo.openIssue({ title: "Elsewhere", state: "closed", duplicateOf: "another" });
    await repo.link(1, "is_blocked_by", 2);
    await repo.link(1, "blocks", 3);
    await repo.link(1, "is_blocked_by", 1, other.repo.slug);
    const { blockedBy } = await board.issue("1");
    expect(blockedBy).toEqual(["2", `${other.repo.slug}#1`]);
    expect(await Promise.all([...blockedBy, "no/such#1"].map(board.stateOf))).toEqual([
      "open",
      "dropped",
      null,
    ]);
  });

  test("the project's own uploads are fetched, and only with the token", async () => {
    const { board, repo } = await setUp();
    const link = await repo.upload("größe.txt", "large");
    const links = [
      encodeURI(link),
      `${host.url}/${repo.slug}${link}`,
      `${host.url}/other/project${link}`,
      host.elsewhere + link,
    ];
    const [files] = await board.attachments("1", [
      { text: links.map((it) => `![](${it}){width=9}`).join(), place: "issue" },
    ]);
    expect(files.map((it) => [it.link, it.name])).toEqual(links.slice(0, 2).map((it) => [it, "größe.txt"]));
    const { signal } = new AbortController();
    expect(await text(await files[0].open(true, signal))).toBe("large");
    expect(await files[0].open(false, signal)).toBe(null);
  });
});

describe("a GitLab that misbehaves", () => {
  test("a write is sent once, and is found again after its reply was lost", async () => {
    const { board, repo } = await setUp();
    const writes = /^POST .*\/notes$/;
    proxy.spoil(/^POST .*\/issues$/, "drop reply");
    await board.create({ title: "Once", body: "/close\n" });
    const before = proxy.requests(writes).length;
    for (const how of [{ status: 502 }, "drop reply"]) {
      proxy.spoil(writes, how);
      expect((await refusal(board.comment("1", "progress", "Done"))).code).toBe("unavailable");
    }
    await board.comment("1", "progress", "Done");
    expect(proxy.requests(writes).length - before).toBe(2);
    expect([(await board.list(null)).issues.length, (await repo.comments(1)).length]).toEqual([1, 1]);
  });

  test("a redirect is not followed, a hidden project is no deleted issue, and a rate limit is sat out", async () => {
    const { board } = await setUp();
    proxy.spoil(/\/issues\?/, { status: 301, headers: { location: host.elsewhere } });
    expect((await refusal(board.list(null))).message).toContain("has moved");
    proxy.spoil(/\/issues/, { status: 404 }, 2);
    expect((await refusal(board.issue("1"))).code).toBe("not_found");
    proxy.spoil(/\/issues/, { status: 429, headers: { "retry-after": "600" }, body: "Retry later" });
    const { retryAt } = (await refusal(board.list(null))).hints;
    const asked = proxy.requests(/./).length;
    expect((await refusal(board.identity())).hints).toEqual({ retryAt });
    expect(proxy.requests(/./)).toHaveLength(asked);
  });

  test("doctor names a scope, a role, an expiry and a protected branch", async () => {
    const troubles = async ({ site }) =>
      (await site.check())
        .filter(({ status }) => status !== "ok")
        .map(({ name, status }) => `${name} ${status}`);
    expect(await troubles(await setUp())).toEqual([]);
    const writing = ["push failed", "pull requests failed"];
    expect(await troubles(await setUp({ grant: { as: "factory", scopes: ["read_api"] } }))).toEqual([
      "token failed",
      ...writing,
    ]);
    expect(await troubles(await setUp({ grant: { as: "reporter" } }))).toEqual([
      "role failed",
      ...writing,
      "merging warning",
    ]);
    const shop = await setUp({
      grant: { as: "factory", expires_at: new Date(Date.now() + 86_400_000).toISOString() },
    });
    await shop.repo.protect({ merge: MAINTAINER });
    expect(await troubles(shop)).toEqual(["token warning", "merging warning"]);
    await vault.set("GITLAB_TOKEN", "glpat-wrong\nline");
    expect((await refusal(shop.site.check())).message).not.toContain("glpat-wrong");
  });

  test("push rules are held against the project's settings, where they can be read", async () => {
    const { site, repo } = await setUp({ grant: { as: "owner" }, author: "OWNER <owner@example.test>" });
    const statuses = async () =>
      (await site.checkCommits("main", "beeverforge/1")).map(({ status }) => status);
    expect(await statuses()).toEqual([]);
    await repo.pushRules({
      commit_committer_check: true,
      commit_committer_name_check: true,
      author_email_regex: "test$",
    });
    expect(await statuses()).toEqual(["ok"]);
    await repo.pushRules({
      reject_unsigned_commits: true,
      reject_non_dco_commits: true,
      branch_name_regex: "^fix/",
    });
    expect(await statuses()).toEqual(["failed", "failed", "failed"]);
    host.plan("free");
    expect(await statuses()).toEqual([]);
  });
});

describe("merge requests", () => {
  test.each([
    ["merge", null, ["A change (!1001)", "A change (!1001)", "Start"]],
    ["merge", "merge", ["A change (!1001)", "A person's commit", "Start"]],
    ["ff", null, ["A change (!1001)", "Start"]],
    ["ff", "rebase", ["A person's commit", "Start"]],
  ])(
    "the method %s with the setting %s lands as it should, and keeps the branch",
    async (merge_method, mergeMethod, log) => {
      const { repo, change } = await setUp({ mergeMethod });
      await repo.settings({ merge_method, squash_option: "default_on" });
      const { number, merge, read } = await change();
      await repo.editPull(number, { remove_source_branch: true });
      expect(await merge()).toBe("sent");
      repo.clone.git("pull", "--quiet", "--prune", "--ff-only");
      expect(repo.clone.git("log", "--topo-order", "--format=%s").split("\n")).toEqual(log);
      expect(await read()).toEqual({ state: "merged", commit: repo.clone.tip() });
      expect(repo.clone.git("branch", "--remotes")).toContain("origin/change");
    },
  );

  test("what holds a merge is named, and is never blamed on the token", async () => {
    const { repo, change } = await setUp();
    const { number, merge } = await change(undefined, { title: "draft: save every minute" });
    const held = async (words) =>
      expect(await refusal(merge())).toMatchObject({
        code: "conflict",
        message: expect.stringContaining(words),
      });
    await repo.protect({ merge: MAINTAINER });
    await held("may not merge into main");
    await repo.protect({ approvals: 1 });
    await held('"All Members" needs 1');
    await repo.review(number, { verdict: "approve" }, "member");
    await repo.refuseMerges("Commit message does not follow the pattern");
    await held("does not follow the pattern");
    await repo.editIssue(number, { title: "Draft: wait" });
    await held("work in progress");
  });

  test("a merge train takes it once, and its rebased commit is found", async () => {
    const { repo, site, change } = await setUp({ mergeMethod: "rebase" });
    await repo.settings({ merge_trains_enabled: true, merge_pipelines_enabled: true });
    const { number, merge, read } = await change();
    expect([await merge(), await merge(), await site.isQueued(number)]).toEqual(["queued", "queued", true]);
    repo.clone.commit({ ahead: "" });
    repo.clone.git("push", "--quiet");
    await repo.runQueue();
    repo.clone.git("pull", "--quiet", "--ff-only");
    expect([await read(), await site.isQueued(number)]).toEqual([
      { state: "merged", commit: repo.clone.tip() },
      false,
    ]);
  });

  test("the team's comments and verdicts are read, and replies and findings land on their lines", async () => {
    const { repo, site, change } = await setUp();
    const { number, head } = await change({ "README.md": "new\na\nb\nc\n", "a&b": "x\n" });
    const stamp = async () => (await site.recentPulls()).get(number);
    const before = await stamp();
    host.wait(1000);
    await repo.review(
      number,
      { verdict: "changes", comments: [{ path: "README.md", line: 1, body: "Why?" }] },
      "member",
    );
    await repo.review(number, { verdict: "approve", body: "Looks good." }, "owner");
    await repo.comment(number, "Between us.", "member", { internal: true });
    for (const who of ["reporter", BOT]) await repo.comment(number, "Do more.", who);
    expect(await stamp()).not.toBe(before);
    const said = await site.discussion(number);
    expect(said).toMatchObject({
      approvedBy: ["owner"],
      changesRequestedBy: ["member"],
      feedback: [
        { text: "Why?", place: "README.md, line 1", hunk: "@@ -1,3 +1,4 @@\n+new" },
        { author: "member", requestsChanges: true },
      ],
    });
    proxy.spoil(/^POST .*discussions\/\w+\/notes$/, "drop reply");
    for (const _ of [1, 2]) await refusal(site.reply(number, "reply", "Because.", said.feedback[0].id));
    for (const [path, line] of [
      ["README.md", 3],
      ["a&b", 1],
      ["README.md", 99],
    ])
      await site.commentOnLine(number, `${path} ${line}`, "A finding.", { commit: head, path, line });
    const [asked, ...ours] = await repo.lineComments(number);
    expect(ours).toMatchObject([
      { replyTo: asked.id },
      { path: "README.md", line: 3 },
      { path: "a&b", line: 1 },
    ]);
    expect(await site.discussion(number)).toEqual(said);
  });

  test("people's merge requests are found by their label, and a fork's is told apart", async () => {
    const { repo, site, change } = await setUp();
    const { number, head } = await change();
    const fork = await repo.openFork({ branch: "change" }, "outsider");
    await repo.label(number, "beeverforge", "member");
    const { existing } = site;
    expect(await existing.labelled("beeverforge")).toEqual([number]);
    expect(await existing.read(number)).toMatchObject({
      head,
      branch: "change",
      fromFork: false,
      labels: ["beeverforge"],
    });
    expect(await existing.labelling(number, "beeverforge")).toMatchObject({ by: "member", mayWrite: true });
    expect([
      (await existing.read(fork)).fromFork,
      await existing.read(5),
      (await site.pageOf("change")).number,
    ]).toEqual([true, null, number]);
    for (const _ of [1, 2]) await existing.unlabel(number, "beeverforge");
    expect(await existing.labelled("beeverforge")).toEqual([]);
  });
});

describe("pipelines", () => {
  const ok = ["build", "success"];
  const allowed = { allow_failure: true };

  test("only a pipeline that has run and passed is green", async () => {
    const { repo, change } = await setUp();
    const { head, checks } = await change();
    for (const [state, jobs, status] of [
      ["passed", [ok, ["lint", "failed", allowed], ["deploy", "manual", allowed], ["alarm", "skipped"]]],
      ["pending", [ok, ["approve", "manual"]]],
      ["pending", [ok, ["later", "created"]]],
      ["pending", [ok], "running"],
      ["pending", [], "skipped"],
      ["failed", [], "failed"],
      ["failed", [ok, ["test", "canceled"]]],
      ["failed", [ok, ["web", "success", { child: [["test", "failed"]] }]]],
      ["pending", [ok, ["web", "success", { child: [["test", "running"]] }]]],
      ["passed", [ok, ["web", "success", { child: [["test", "failed"]], ...allowed }]]],
    ]) {
      await repo.pipeline({ sha: head, ref: "change", jobs, status });
      expect((await checks()).state, JSON.stringify([jobs, status])).toBe(state);
    }
    expect((await checks({ any: true, red: ["test"] })).missing).toEqual(["test"]);
  });

  test("a red job counts until that very job is run again, and has its log", async () => {
    const { repo, ci, change } = await setUp();
    const { head, checks } = await change();
    const log =
      "2026-01-02T03:04:05.678901Z 01O section_start:1:step\rmake\n2026-01-02T03:04:05.678901Z 01E no\n";
    const id = await repo.pipeline({ sha: head, ref: "change", jobs: [["test", "failed", { log }]] });
    await repo.pipeline({ sha: head, ref: "change", source: "schedule", jobs: [ok] });
    const { red } = await checks();
    expect(await ci.log(red[0])).toBe("make\nno");
    await repo.retry(id, "test", "success");
    expect((await checks()).state).toBe("passed");
    await repo.status(head, "outside", "failure", { url: proxy.log("theirs") });
    expect(await Promise.all((await checks()).red.map(ci.log))).toEqual(["theirs"]);
  });

  test("merged results count only for the commit that they ran on, and an expected pipeline is waited for", async () => {
    const { repo, change } = await setUp({ files: { ".gitlab-ci.yml": { test: { script: "make" } } } });
    const first = await change();
    await repo.status(first.head, "outside", "success");
    expect((await first.checks()).missing).toEqual(["a pipeline"]);
    await repo.mergedResults(first.number, [ok]);
    expect((await first.checks()).state).toBe("passed");
    const { head, number, checks } = await change({ more: "" });
    await repo.pipeline({ sha: head, ref: "change", jobs: [ok] });
    expect((await checks()).state).toBe("pending");
    await repo.mergedResults(number, [["test", "failed"]]);
    expect((await checks()).state).toBe("failed");
  });

  test("another system's statuses count though GitLab's own CI/CD is turned off", async () => {
    const { repo, ci, change } = await setUp({ files: { ".gitlab-ci.yml": { test: { script: "make" } } } });
    await repo.settings({ builds_access_level: "disabled" });
    const { head, checks } = await change();
    expect((await checks()).state).toBe("passed");
    for (const [posted, state] of [
      ["running", "pending"],
      ["failed", "failed"],
      ["success", "passed"],
    ]) {
      await repo.status(head, "jenkins", posted);
      expect((await checks()).state).toBe(state);
    }
    await repo.status(repo.clone.tip(), "jenkins", "failed");
    expect((await ci.reported(repo.clone.tip(), "main")).checks).toMatchObject([{ state: "failed" }]);
  });

  test("a green pipeline of another name or merge request does not stand for a red one", async () => {
    const { repo, change } = await setUp();
    const { head: sha, number, checks } = await change();
    repo.clone.git("push", "--quiet", "origin", "main:stable", "change:copy");
    await repo.retarget(number, "stable");
    const own = await repo.openPull({ branch: "copy" });
    await repo.mergedResults(number, [ok]);
    await repo.mergedResults(own, [["test", "failed"]]);
    expect((await checks()).state).toBe("failed");
    await repo.mergedResults(own, [ok]);
    for (const [name, status] of [
      ["browsers", "failed"],
      ["cleanup", "success"],
    ])
      await repo.pipeline({ sha, ref: "copy", source: "api", name, jobs: [[name, status]] });
    expect((await checks()).state).toBe("failed");
  });

  test("on a base branch, only its own pipelines count, and a cancelled job says so", async () => {
    const { repo, ci } = await setUp();
    const sha = repo.clone.tip();
    await repo.pipeline({ sha, ref: "other", jobs: [["theirs", "failed"]] });
    expect(await ci.reported(sha, "main")).toEqual({ checks: [], underWay: [] });
    await repo.pipeline({
      sha,
      ref: "main",
      jobs: [
        ["test", "canceled"],
        ["ship", "manual"],
        ["after", "created"],
      ],
    });
    const checks = [{ name: "test", state: "failed", log: null, cancelled: true }];
    expect(await ci.reported(sha, "main")).toEqual({ checks, underWay: [] });
  });

  test("a job that failed for no fault of the code gets no repair, and an overtaken deploy is no failed one", async () => {
    const { repo, ci, forge, change } = await setUp();
    const { head: sha, checks } = await change();
    const outdated = "failed_outdated_deployment_job";
    for (const failure_reason of ["script_failure", "ci_quota_exceeded", "runner_system_failure", outdated]) {
      await repo.pipeline({ sha, ref: "change", jobs: [["ship", "failed", { failure_reason }]] });
      const [
        { state, red },
        {
          checks: [{ cancelled }],
        },
      ] = [await checks(), await ci.reported(sha, "change")];
      const isCode = failure_reason === "script_failure";
      expect([state, red[0].log !== null, !cancelled], failure_reason).toEqual(["failed", isCode, isCode]);
    }
    for (const name of ["ship", ".gitlab-ci.yml"]) expect(await ci.runs(name, "change")).toHaveLength(3);
    await repo.deployment("production", sha, "success");
    await repo.deployment("production", sha, "failed", { name: "ship", failure_reason: outdated });
    expect(await forge.deployments("production")).toMatchObject([{ status: "success" }]);
  });

  test("a public project can keep its commits from the readers of its issues", async () => {
    const { repo, ci } = await setUp();
    for (const [settings, hides] of [
      [{ visibility: "public", repository_access_level: "enabled" }, false],
      [{ repository_access_level: "private" }, true],
      [{ issues_access_level: "private" }, false],
    ]) {
      await repo.settings(settings);
      expect(await ci.hidesCode()).toBe(hides);
    }
  });

  test("a deploy is read from its job or its environment", async () => {
    const { repo, ci, forge } = await setUp();
    const sha = repo.clone.tip();
    await repo.pipeline({ sha, ref: "main", jobs: [["ship", "success"]] });
    await repo.pipeline({ sha, ref: "other", jobs: [["ship", "success"]] });
    host.wait(1000);
    await repo.pipeline({
      sha,
      ref: "main",
      jobs: [
        ["test", "failed"],
        ["ship", "skipped"],
      ],
    });
    for (const source of ["schedule", "security_orchestration_policy"])
      await repo.pipeline({ sha, ref: "main", source, jobs: [["chore", "success"]] });
    for (const name of ["ship", ".gitlab-ci.yml"])
      expect((await ci.runs(name, "main")).map(({ status }) => status)).toEqual(["failure", "success"]);
    for (const status of ["success", ...Array(12).fill("blocked")])
      await repo.deployment("production", sha, status);
    expect((await forge.deployments("production")).filter(({ status }) => status === "success")).toHaveLength(
      1,
    );
  });
});
