import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LLMock } from "@copilotkit/aimock";

/** The folder of the pinned Claude Code CLI, to put on a PATH or to fill a toolbox from. */
export function claudeFolder() {
  const scope = fileURLToPath(new URL("../../node_modules/@anthropic-ai/", import.meta.url));
  const native = join(scope, `claude-code-${process.platform}-${process.arch}`);
  const folder = [native, `${native}-musl`].find((candidate) => existsSync(join(candidate, "claude")));
  if (!folder) throw new Error(`${native} is missing. Run npm ci, with optional dependencies.`);
  return folder;
}

const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

/** The CLI puts reminders of its own before the prompt, in the same message. A subagent's role is in its system prompt. */
function promptIn(request) {
  const said = ["user", "system"].flatMap((by) =>
    request.messages.filter(({ role }) => role === by).map(textOf),
  );
  return said.map((text) => /(?:^|\n|>)(Role: (\w+)\b.*)/s.exec(text)).find(Boolean);
}

/** A call of whichever shell tool the CLI offers. Where it offers none, the call is made all the same. */
function shellCall(command, { tools = [] }) {
  const offered = tools.map((tool) => tool.function?.name);
  if (offered.includes("bash") || offered.includes("read"))
    return { name: "bash", input: { command, description: "A scripted step" } };
  if (offered.includes("Read")) return { name: "Bash", input: { command } };
  return { name: "exec_command", input: { cmd: command } };
}

async function reply(pass, turn, request) {
  if (pass.error) {
    const { status, message = "Scripted failure", retryAfter } = pass.error;
    return { error: { message }, status, retryAfter };
  }
  const offersSchema = request.tools?.some((tool) => tool.function?.name === "StructuredOutput");
  const calls = [
    ...(pass.run ?? []).map((command) => shellCall(command, request)),
    ...(pass.tools ?? []),
    ...(pass.answer && offersSchema ? [{ name: "StructuredOutput", input: pass.answer }] : []),
  ];
  const usage = { input_tokens: 1000, output_tokens: 50, prompt_tokens: 1000, completion_tokens: 50 };
  const call = calls[turn];
  if (call) return { toolCalls: [{ name: call.name, arguments: JSON.stringify(call.input) }], usage };
  await pass.afterCalls?.();
  return { content: pass.say ?? (pass.answer ? JSON.stringify(pass.answer) : "Done."), usage };
}

/**
 * Starts a scripted model for the real agent CLIs. A prompt's first line, `Role: review`, picks
 * the script. A role has one pass, a list of passes whose last one repeats, or a function of the
 * prompt that gives (or promises) a pass. A pass has any of:
 *
 * - `run`: shell commands, one a turn
 * - `tools`: other tool calls, as `{ name, input }`
 * - `answer`: the structured answer
 * - `afterCalls`: a function that is awaited before the final text
 * - `say`: the final text
 * - `error`: `{ status, message, retryAfter }`, the reply to every request
 *
 * A pass counts as started with each request that holds no earlier turn, so the CLI's retries of a
 * scripted `error` count too. With `key`, any other key gets a 401.
 *
 * @example
 * const model = await startModel({ size: { answer: { size: "fit" } }, implement: { run: ["touch a"] } });
 * // …run a card with the model URL model.url…
 * expect(model.passes("implement")).toBe(1);
 * await model.stop();
 */
export async function startModel(script, { host = "127.0.0.1", key = undefined } = {}) {
  const roles = { ...script };
  const started = [];
  let heard = [];
  const prompts = (role) => started.filter((pass) => pass.role === role).map(({ prompt }) => prompt);
  const mock = new LLMock({
    host,
    port: 0,
    logLevel: "silent",
    chunkSize: 4096,
    auth: key && { apiKeys: [key] },
  });

  mock.on({ predicate: () => true }, async (request) => {
    heard.push(request);
    const [, prompt, role] = promptIn(request) ?? [];
    const turn = request.messages.filter((message) => message.role === "assistant").length;
    if (role && turn === 0) started.push({ role, prompt });
    if (!roles[role])
      return { error: { message: `The model has no script for the role ${role}.` }, status: 400 };
    const passes = [roles[role]].flat();
    const pass = passes[Math.min(prompts(role).length, passes.length) - 1];
    return reply(typeof pass === "function" ? await pass(prompt) : pass, turn, request);
  });
  await mock.start();

  return {
    url: mock.url,
    /** How many passes of a role have started. */
    passes: (role) => prompts(role).length,
    /** The prompts of a role's passes, in order. */
    prompts,
    /** Replaces the scripts of the roles given. */
    script: (more) => void Object.assign(roles, more),
    /** All that the model was sent, as text. */
    heard: () => JSON.stringify(heard),
    forget() {
      heard = [];
    },
    requests: () => mock.getRequests(),
    stop: () => mock.stop(),
  };
}
