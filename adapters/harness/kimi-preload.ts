/** This goes into the argument list in place of the prompt. */
export const promptPlaceholder = "(standard input)";

/**
 * Runs in Kimi's own process, before Kimi, and makes up for what Kimi lacks:
 *
 * - It takes a prompt only as an argument, of at most 128 KB, so this puts standard input there.
 * - It cannot be told to ignore the workspace's AGENTS.md files, so this makes them look empty to the two functions
 *   that load them. The model's tools still see them as they are.
 * - It takes no image with a prompt, and prefers the workspace's subagents to all others. So this edits those two places
 *   of its source as it is loaded. If another version lacks one of them, Kimi does not start.
 * - It prints no token counts, nothing of its subagents, and its session's id only on success. So this prints them
 *   from its files.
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

  const { images, subagents } = JSON.parse(process.env.BEEVERFORGE_KIMI);
  delete process.env.BEEVERFORGE_KIMI;
  globalThis.factoryImages = images.map(({ path, mime }) => ({
    type: "image_url",
    imageUrl: { url: "data:" + mime + ";base64," + fs.readFileSync(path, "base64") },
  }));
  globalThis.factoryRoots = subagents.map((path) => ({ path, source: "project" }));
  const edits = [
    [/async function projectAgentRoots\(.*\{/, "$& return factoryRoots;"],
    [
      /(async function runNativeTurn\([^]{0,1000}?text: prompt\s+\})\]/,
      "$1, ...(await compressImageContentParts(factoryImages)).parts]",
    ],
  ];
  const edited = (source, [place, text]) => {
    if (!place.test(source)) throw new Error("This version of Kimi Code has no " + place);
    return source.replace(place, text);
  };
  const hooks = require("node:module").registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      if (!url.endsWith("/dist/main.mjs")) return loaded;
      hooks.deregister();
      return { ...loaded, source: edits.reduce(edited, Buffer.from(loaded.source).toString()) };
    },
  });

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
  const wires = new Map();
  const newRecords = ({ sessionDir }) =>
    fs.readdirSync(sessionDir + "/agents").flatMap((agent) => {
      if (!wires.has(agent)) wires.set(agent, follow(sessionDir + "/agents/" + agent + "/wire.jsonl"));
      return wires.get(agent)().map((record) => ({ ...record, subagent: agent !== "main" }));
    });
  const print = (event) => process.stdout.write(JSON.stringify({ role: "meta", ...event }) + "\n");

  const index = follow(process.env.KIMI_CODE_HOME + "/session_index.jsonl");
  let session = index().find(({ sessionId }) => process.argv.includes("--session=" + sessionId));
  try {
    if (session) newRecords(session);
  } catch {}
  const look = () => {
    try {
      if (!session && (session = index()[0])) print({ type: "factory.session", session_id: session.sessionId });
      for (const { type, usage, subagent } of session ? newRecords(session) : []) {
        if (type === "usage.record") print({ type: "factory.usage", usage, subagent });
      }
    } catch {}
  };
  setInterval(look, 100).unref();
  process.on("exit", look);
}
`;
