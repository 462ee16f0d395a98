import { expect, test } from "vitest";
import { builtIns } from "../../adapters/built-ins.ts";
import { roleAgents } from "../../adapters/role-agents.ts";
import { addRole } from "../../cli/role-option.ts";
import { sameHarnesses } from "../../core/contracts/projects/agents.ts";
import { defaultProjectSettings, projectSettingsSchema } from "../../core/contracts/projects/project.ts";
import { wayToModel } from "../../functions/passes/credentials.ts";
import { agentChecks } from "../../functions/tasks/agent-checks.ts";
import { costOf } from "../../sandbox/gateway/prices.ts";

const base = { ...defaultProjectSettings, repo: "/shop", model: "opus", modelUrl: "http://models.test" };
const projectWith = (...typed) => ({
  name: "shop",
  ...projectSettingsSchema.parse({ ...base, roles: typed.reduce((roles, one) => addRole(one, roles), {}) }),
});
const agentsWith = (...typed) => roleAgents(builtIns(), projectWith(...typed));

test("a role of the same harness keeps the project's address, and another vendor's takes nothing", () => {
  const { size, review, implement } = agentsWith("size:model=haiku", "review:harness=codex");
  expect(size.settings).toMatchObject({ harness: "claude_code", model: "haiku", modelUrl: base.modelUrl });
  expect(review.settings).toMatchObject({ harness: "codex", model: null, modelUrl: null });
  expect([implement.credentials[0], review.credentials[0]]).toEqual(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"]);
});

test("repairs are the implementer's, unless they are set themselves", () => {
  const { repair, adjust, plan } = agentsWith(
    "implement:harness=kimi,credential=team-key",
    "adjust:model=haiku",
  );
  expect([repair, adjust, plan].map(({ settings }) => settings.harness)).toEqual([
    "kimi",
    "claude_code",
    "claude_code",
  ]);
  expect(repair.credentials).toEqual(["TEAM_KEY"]);
});

test.each([
  ["harness=kimi", "sk-kimi-dummy", "https://api.kimi.com/coding/v1", "kimi-for-coding"],
  ["harness=kimi,model=kimi-k3", " sk-kimi-dummy", "https://api.kimi.com/coding/v1", "k3"],
  [
    "harness=kimi,model-url=https://api.kimi.ai/coding/v1",
    "sk-kimi-dummy",
    "https://api.kimi.ai/coding/v1",
    "kimi-for-coding",
  ],
  ["harness=kimi", "sk-dummy", "https://api.moonshot.ai/v1", "kimi-k3"],
  ["harness=opencode,model=moonshotai/kimi-k3", "sk-kimi-dummy", "https://api.kimi.com/coding/v1", "k3"],
  ["harness=opencode,model=moonshotai/kimi-k3", "sk-dummy", "https://api.moonshot.ai/v1", "kimi-k3"],
])("with %s, the key %j goes to %s and asks for %s, which has a price", (typed, key, url, model) => {
  const { harness, gated } = agentsWith(`review:${typed}`).review.withKey(key);
  const { env, argv } = gated.launch({ role: "review", prompt: "", maxTurns: 1, credential: null });
  const asked = env.KIMI_MODEL_NAME ?? argv.find((it) => it.startsWith("--model=")).split("/")[1];
  expect([harness.api.url, asked]).toEqual([url, model]);
  const counts = { input: 1000, cacheRead: 0, cacheWrite: 0, output: 0 };
  expect(costOf(model, counts, { prices: {}, api: harness.api })).toBeGreaterThan(0);
});

test("a role's command may hold commas, and implies its harness", () => {
  expect(agentsWith("review:command=judge --checks a,b=c,model=large").review.settings).toMatchObject({
    harness: "command",
    command: "judge --checks a,b=c",
    model: "large",
  });
});

test.each([
  ["review", "Write it like"],
  ["review:model=a,modle=b", "The keys are"],
  ["review:model=", "Write it like"],
  ["reviewer:model=a", "reviewer"],
  ["review:model-url=models.test", "http://"],
  ["review:harness=cursor", "no harness of kind cursor"],
  ["review:harness=command", "no command to run"],
])("the role %j is refused", (typed, message) => {
  expect(() => agentsWith(typed)).toThrow(message);
});

test("a role's new harness counts as a change of harness, and its new model does not", () => {
  const changes = ["review:harness=codex", "review:model=haiku"].map((typed) => projectWith(typed));
  expect(changes.map((changed) => sameHarnesses(projectWith(), changed))).toEqual([false, true]);
});

test("doctor names each vendor's key once, and says which credentials enter the box", async () => {
  const project = {
    ...projectWith("review:harness=codex,model-url=http://localhost:1"),
    credentials: ["OTHER"],
  };
  const stored = ["ANTHROPIC_API_KEY", "OTHER"].map((name) => ({ name, value: "dummy" }));
  const vault = { all: async () => stored };
  const stores = { vault, tokenPool: builtIns().pick("token_pool", "postgres")({ vault }) };
  const ports = { project, agents: roleAgents(builtIns(), project) };
  const box = builtIns().pick("box", "container")({});
  expect(await agentChecks(stores, { ...ports, box })).toMatchObject([
    { status: "ok", message: "ANTHROPIC_API_KEY is set. The gateway keeps it out of the box." },
    { status: "warning", message: expect.stringContaining("OTHER enters the agent's box") },
    { name: "role review", message: "It is done by codex at http://localhost:1." },
    { status: "failed", remedy: "Set it with: beeverforge credential set OPENAI_API_KEY" },
  ]);
  const withoutGateway = await agentChecks(stores, { ...ports, box: {} }, true);
  expect(withoutGateway.map(({ message }) => message).join("\n")).toMatch(
    /ANTHROPIC_API_KEY enters.*no cap can stop.*is the container itself/s,
  );
});

test("a company proxy's credentials go to the gateway, and a cloud's take Claude Code around it", async () => {
  const proxy = {
    ANTHROPIC_AUTH_TOKEN: "token",
    ANTHROPIC_CUSTOM_HEADERS: "X-Team: a:b",
    ANTHROPIC_BASE_URL: "https://proxy.test/",
    CLAUDE_CODE_USE_VERTEX: "0",
  };
  const project = { ...projectWith(), modelUrl: null, credentials: ["CLAUDE_CODE_USE_BEDROCK"] };
  const ports = {
    project,
    agents: roleAgents(builtIns(), project),
    box: builtIns().pick("box", "container")({}),
  };
  expect(wayToModel(ports, "implement", proxy)).toEqual({
    gated: ports.agents.implement.gated,
    boxEnv: { CLAUDE_CODE_USE_VERTEX: "0" },
    headers: { authorization: "Bearer token", "x-team": "a:b" },
    url: "https://proxy.test/v1",
  });
  const cloud = { ...proxy, CLAUDE_CODE_USE_BEDROCK: "1" };
  expect(wayToModel(ports, "implement", cloud)).toMatchObject({ gated: null, boxEnv: cloud });

  const vault = { all: async () => [{ name: "CLAUDE_CODE_USE_BEDROCK", value: "1" }] };
  const stores = { vault, tokenPool: builtIns().pick("token_pool", "postgres")({ vault }) };
  expect((await agentChecks(stores, ports)).at(-1)).toMatchObject({
    status: "warning",
    message: expect.stringMatching(/^CLAUDE_CODE_USE_BEDROCK takes .* around the gateway/),
  });
});
