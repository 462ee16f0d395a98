/** This goes into the argument list in place of the prompt. */
export const promptPlaceholder = "(standard input)";

/**
 * Runs in Kimi's own process, before Kimi, and makes up for three things. Kimi takes a prompt only as an argument, of
 * at most 128 KB, so this puts standard input there. Kimi prints no token counts, and its session's id only on success,
 * so this prints them from its files. And Kimi cannot be told to ignore the workspace's AGENTS.md files, so this makes
 * them look empty to the two functions that load them. The model's tools still see them as they are.
 */
export const kimiPreload = String.raw`
const fs = require("node:fs");
const place = process.argv.indexOf("${promptPlaceholder}");
if (place !== -1) {
  process.argv[place] = fs.readFileSync(0, "utf8");
  process.env.NODE_OPTIONS = process.env.BEEVERFORGE_NODE_OPTIONS;
  delete process.env.BEEVERFORGE_NODE_OPTIONS;

  const { readFile } = fs.promises;
  fs.promises.readFile = (file, ...rest) =>
    /agents\.md$/i.test(String(file)) && /\bat (?:readAgentFile|isNonEmptyFile) /.test(new Error().stack)
      ? Promise.resolve(Buffer.alloc(0))
      : readFile(file, ...rest);
  require("node:module").syncBuiltinESMExports();

  const size = (file) => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const follow = (file) => {
    let offset = 0;
    return () => {
      const added = Buffer.alloc(Math.max(0, size(file) - offset));
      if (added.length === 0) return [];
      const handle = fs.openSync(file);
      fs.readSync(handle, added, 0, added.length, offset);
      fs.closeSync(handle);
      const whole = added.subarray(0, added.lastIndexOf(10) + 1);
      offset += whole.length;
      return whole.toString().split("\n").filter(Boolean).map((line) => JSON.parse(line));
    };
  };
  const wireOf = ({ sessionDir }) => follow(sessionDir + "/agents/main/wire.jsonl");
  const print = (event) => process.stdout.write(JSON.stringify({ role: "meta", ...event }) + "\n");

  const index = follow(process.env.KIMI_CODE_HOME + "/session_index.jsonl");
  const resumed = index().find(({ sessionId }) => process.argv.includes("--session=" + sessionId));
  let wire = resumed && wireOf(resumed);
  wire?.();
  const look = () => {
    try {
      const [session] = wire ? [] : index();
      if (session) print({ type: "factory.session", session_id: session.sessionId });
      wire ??= session && wireOf(session);
      for (const { type, usage } of wire?.() ?? []) {
        if (type === "usage.record") print({ type: "factory.usage", usage });
      }
    } catch {}
  };
  setInterval(look, 100).unref();
  process.on("exit", look);
}
`;
