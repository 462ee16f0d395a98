/**
 * opencode prints nothing about a failed request until its retries are over, and sleeps as long as any Retry-After
 * says. This plugin prints each failure at once, the session's id as soon as there is one, each step of a subagent, and
 * the end of the work. It also removes the AGENTS.md that opencode appends, as instructions, to a file that the agent reads in its folder.
 */
export const opencodePlugin = String.raw`
const print = (event) => process.stdout.write(JSON.stringify(event) + "\n");

function waitMsOf(headers) {
  const after = headers.get("retry-after") ?? "";
  return parseFloat(headers.get("retry-after-ms")) || parseFloat(after) * 1000 || Date.parse(after) - Date.now();
}

async function watched(url, options) {
  const response = await fetch(url, options).catch((error) => {
    if (!options?.signal?.aborted) print({ type: "factory.failure", body: error.message });
    throw error;
  });
  if (response.status === 408 || response.status === 429 || response.status >= 500) {
    const body = await response.clone().text().catch(() => "");
    print({ type: "factory.failure", status: response.status, waitMs: waitMsOf(response.headers), body });
  }
  return response;
}

const subagents = new Set();

export const Factory = async () => ({
  async config({ provider }) {
    for (const { options } of Object.values(provider)) options.fetch = watched;
  },
  async "tool.execute.before"({ tool }, { args }) {
    if (tool === "task" && args.task_id) subagents.add(args.task_id);
  },
  async "tool.execute.after"({ tool }, result) {
    if (tool === "read") result.output = result.output.split("\n<system-reminder>\nInstructions from: ")[0];
  },
  async event({ event: { type, properties } }) {
    const { info, part, sessionID } = properties;
    if (type === "session.created" && info.parentID) subagents.add(info.id);
    else if (type === "session.created") print({ type: "factory.session", sessionID: info.id });
    if (type === "session.idle" && !subagents.has(sessionID)) print({ type: "factory.idle" });
    if (part?.type === "step-finish" && subagents.has(part.sessionID)) print({ type: "factory.subagent_step", part });
  },
});
`;
