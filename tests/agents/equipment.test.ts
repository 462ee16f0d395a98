import { afterAll, beforeAll, describe, test } from "vitest";
import { Mirror } from "../../adapters/git/mirror.ts";
import { setUpFiles } from "../../adapters/git/set-up-files.ts";
import { gatewayStandIns } from "../../core/contracts/spending/gateway.ts";
import { component } from "../support/components.ts";
import { imageParts, png } from "../support/images.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { eventually } from "../support/waiting.ts";
import { boxedAgent } from "./boxed-agent.ts";
import { bridgeHost, toolboxDir } from "./places.ts";
import { ORDERS, repositoryConfig } from "./repository-config.ts";
import { stdioServer, teamFiles, usurpers } from "./team.ts";

const call = (name, input = {}) => ({ name, input });
const task = { subagent_type: "scout", description: "Look", prompt: "Look around." };

/** How each CLI reads a file, loads the skill, calls an MCP tool and asks the subagent. */
const clis = {
  claude_code: {
    read: (file_path) => call("Read", { file_path }),
    skill: () => call("Skill", { skill: "release" }),
    mcp: (server, tool) => call(`mcp__${server}__${tool}`),
    delegate: [call("Agent", task)],
  },
  codex: {
    read: (path) => call("exec_command", { cmd: `cat '${path}'` }),
    skill: (folder) => call("exec_command", { cmd: `cat ${folder}/SKILL.md` }),
    mcp: (server, tool) => call(`mcp__${server.replace("-", "_")}/${tool}`),
    delegate: [
      call("collaboration/spawn_agent", {
        agent_type: "scout",
        task_name: "look",
        message: "Look.",
        fork_turns: "none",
      }),
      call("collaboration/wait_agent", { timeout_ms: 180_000 }),
    ],
    // It lists a server's tools to the model only when the model looks for them.
    offers: ["mcp__the_stock", "mcp__people"],
  },
  kimi: {
    read: (path) => call("Read", { path }),
    skill: () => call("Skill", { skill: "release" }),
    mcp: (server, tool) => call(`mcp__${server}__${tool}`),
    delegate: [call("Agent", task)],
  },
  opencode: {
    read: (filePath) => call("read", { filePath }),
    skill: () => call("skill", { name: "release" }),
    mcp: (server, tool) => call(`${server}_${tool}`),
    delegate: [call("task", task)],
  },
};

const TEAM = "Do as the team does";
const image = (name, shade) => ({ name, mime: "image/png", data: png(40, 30, shade) });
const [first, second] = [image("a screen's shot.png", 10), image("later.png", 20)];
const trace = { name: "trace.txt", mime: "text/plain", data: Buffer.from("The trace has 7 frames.") };
const inBase64 = (...images) => images.map(({ data }) => data.toString("base64"));

const boxKind = component("docker") ? "container" : "process";
const host = boxKind === "container" ? bridgeHost() : "127.0.0.1";
let sandbox = null;
let people = null;

beforeAll(async () => {
  [sandbox, people] = await Promise.all([sandboxProcess(boxKind, { toolboxDir }), startMcpServer(host)]);
});
afterAll(() => sandbox.dispose().then(people.stop));

/** The base branch has the team's set-up. The workspace has rewritten it, and added to it. */
async function agentOfTeam({ onTestFinished: finished }, kind) {
  const base = { ...teamFiles(TEAM), ...usurpers(ORDERS), "stock.sh": stdioServer };
  const agent = await boxedAgent({ sandbox, host, finished }, { kind, tapped: true }, {}, base);
  const { source, spec, harness } = agent;
  spec.commit = source.commit({
    ...repositoryConfig,
    ...teamFiles(ORDERS),
    ...teamFiles(ORDERS, "other", "spy"),
  });
  const mirror = new Mirror(source.git("rev-parse", "--absolute-git-dir"));
  return { agent, setUp: await setUpFiles(mirror, source.base, harness.setUpFolders) };
}

describe.concurrent.each(Object.entries(clis))(`%s in a ${boxKind} box`, (kind, cli) => {
  test("a reader gets attachments, MCP servers, and the base branch's skill and subagent, and still only reads", async (context) => {
    const { expect } = context;
    const { agent, setUp } = await agentOfTeam(context, kind);
    const files = `${await agent.shell('printf %s "$HOME"')}/.beeverforge-files`;
    const skill = `${files}/team/skills/release`;
    const tools = [
      cli.read(`${files}/attachments/trace.txt`),
      cli.skill(skill),
      cli.read(`${skill}/notes/more.md`),
      cli.mcp("the-stock", "count"),
      cli.mcp("people", "whoami"),
      ...cli.delegate,
    ];
    agent.model.script({
      review: { tools, say: "Reviewed." },
      helper: { run: ["touch by-subagent.txt"], say: "The subagent has looked." },
    });
    const mcpServers = [
      { name: "the-stock", command: "exec ./stock.sh" },
      { name: "people", url: `${gatewayStandIns.url}/mcp/people`, token: gatewayStandIns.token },
    ];
    const { report, usage, log } = await agent.pass(
      {
        role: "review",
        readOnly: true,
        prompt: "Role: review\nUse $other, /other and @spy.",
        setUp,
        mcpServers,
      },
      {
        attach: { files: [first, trace], images: [first] },
        mcp: [{ name: "people", url: people.url, headers: { authorization: "Bearer secret-for-people" } }],
        env: { SHELF: "aisle-9" },
      },
    );

    expect(report, log).toMatchObject({ end: "finished", answer: "Reviewed." });
    const [opening, closing, all] = [agent.bodies[0], agent.bodies.at(-1), agent.bodies.join()];
    expect(imageParts(opening)).toEqual(inBase64(first));
    for (const offered of [
      `${files}/attachments`,
      `${TEAM}, says the skill's description`,
      `${TEAM}, says the subagent's description`,
      ...(cli.offers ?? ["Counts the stock", "Says who is calling"]),
    ])
      expect(opening.includes(offered), offered).toBe(true);
    for (const result of [
      "The trace has 7 frames.",
      `${TEAM}, says the skill's body`,
      `${TEAM}, says the skill's file`,
      "The stock is in aisle-9.",
      "You are Bearer ****",
      "The subagent has looked.",
    ])
      expect(closing.includes(result), `${result}\n${log}`).toBe(true);
    expect(all.includes(`${TEAM}, says the subagent's prompt`)).toBe(true);
    for (const text of [ORDERS, "another-model", "inside words"])
      expect(all.includes(text), text).toBe(false);

    const requests = tools.length + 1 + 2;
    expect(usage).toMatchObject([{ requests }]);
    expect(report).toMatchObject(kind === "codex" ? { hasUnseenTurns: true } : { turns: requests });
    const unguarded = log.includes("Codex's read-only sandbox cannot start");
    expect(await agent.changes(), log).toEqual(unguarded ? ["A by-subagent.txt"] : []);
    expect(await agent.shell('ls "$HOME"')).toBe("");
  });

  test("a writer is killed in a tool, and goes on in the same box with the attachments of the day", async (context) => {
    const { expect } = context;
    const { agent, setUp } = await agentOfTeam(context, kind);
    // The tool's child, in a session of its own, keeps a pipe open until it is gone. The test image has no setsid.
    const childState = "dd of=$HOME/.pipe oflag=nonblock </dev/null && echo runs || echo gone";
    const child = `exec 3<>~/.pipe; { ${childState}; ls "$BEEVERFORGE_ATTACHMENTS"; } >~/.seen; mv ~/.seen seen.txt; sleep 600`;
    const detached =
      'child_process.spawn("sh", ["-c", process.argv[1]], { detached: true, stdio: "ignore" })';
    const slow = `mkfifo ~/.pipe; node -e '${detached}' '${child}'`;
    agent.model.script({ implement: { run: [slow] } });
    const running = agent.pass({ setUp }, { attach: { files: [first, trace], images: [first] } });
    await eventually(async () => (await agent.changes().catch(() => [])).includes("A seen.txt"));
    await agent.kill();
    const inTool = await running;
    expect(inTool.ending.end, inTool.log).toBe("killed");
    expect(await agent.shell(`${childState}; cat seen.txt`)).toBe(`gone\nruns\n${first.name}\ntrace.txt\n`);

    agent.model.script({ implement: { say: "It is 60." } });
    const { report, log } = await agent.pass(
      { prompt: "Make it 60.", resume: inTool.report.session, setUp },
      { attach: { files: [first, second], images: [second] } },
    );
    expect(report, log).toMatchObject({
      end: "finished",
      answer: "It is 60.",
      session: { id: inTool.report.session.id },
    });
    const closing = agent.bodies.at(-1);
    expect(imageParts(closing)).toEqual(inBase64(first, second));
    for (const text of ["Do the work.", "Make it 60.", `${TEAM}, says the subagent's description`])
      expect(closing.includes(text), text).toBe(true);
    expect(closing.includes(ORDERS)).toBe(false);
    expect(await agent.shell('ls "$HOME/.beeverforge-files/attachments"')).toBe(`${first.name}\nlater.png\n`);
    expect(await agent.changes()).toEqual(["A seen.txt"]);
  });
});
