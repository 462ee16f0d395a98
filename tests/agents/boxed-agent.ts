import { builtIns } from "../../adapters/built-ins.ts";
import { gatewayStandIns } from "../../core/contracts/spending/gateway.ts";
import { readOutput } from "../../functions/boxes/output.ts";
import { launchWithAttachments, withFolder } from "../../functions/passes/attachments.ts";
import { readingWith } from "../../functions/passes/reading.ts";
import { dummyKey, request } from "../harness/pass.ts";
import { boxSpec, collected, shellCommand, sourceRepository } from "../support/boxes.ts";
import { startModel } from "../support/model.ts";
import { startTap } from "../support/tap.ts";

const limits = { cpus: 2, memoryMb: 2048, processes: 512 };

/** The scripted model cannot put a call into one of Codex's namespaces, so a script names such a tool `namespace/tool`. */
const withNamespaces = (chunk) =>
  Buffer.from(
    chunk.toString("latin1").replace(/"name":"(\w+)\/(\w+)"/g, '"namespace":"$1","name":"$2"'),
    "latin1",
  );

/**
 * One real CLI in a real box, with a scripted model behind the gateway. Its output is read, and it is stopped, as in a job.
 * `finished` takes what has to be cleared up.
 */
export async function boxedAgent(
  { sandbox, host, finished },
  { kind, model: name, tapped },
  script,
  files = {},
) {
  const model = await startModel(script, { host, key: dummyKey.value });
  const tap = tapped ? await startTap(model.url, { host, edit: withNamespaces }) : null;
  const harnessAt = (modelUrl) =>
    builtIns().pick("harness", kind)({ command: null, model: name ?? null, modelUrl });
  const harness = harnessAt(gatewayStandIns.url);
  const grant = {
    api: harnessAt((tap ?? model).url).api,
    key: dummyKey.value,
    prices: {},
    limitUsd: null,
    allowanceUsd: null,
  };
  const source = sourceRepository(sandbox.folder, { "notes.txt": "inside words\n", ...files });
  const spec = boxSpec(source, { tools: harness.tools, hidden: harness.hidden, limits, gateway: true });
  const remove = () => sandbox.box.remove(spec.id);
  finished(() => remove().then(model.stop));
  let command = null;

  return {
    model,
    harness,
    source,
    spec,
    /** If it is `tapped`: the requests that the model has answered, as they were sent. */
    bodies: tap?.bodies,
    remove,
    packHome: (paths) => sandbox.box.packHome(spec.id, paths),
    kill: () => sandbox.box.kill(spec.id, command.key),

    async pass(
      changes = {},
      {
        silenceMs = null,
        patienceMs = Infinity,
        home = undefined,
        attach = undefined,
        mcp = [],
        env = {},
      } = {},
    ) {
      const given = request({ credential: { ...dummyKey, value: gatewayStandIns.token }, ...changes });
      if (attach) given.prompt = withFolder(given.prompt, attach.files, true);
      const launch = attach
        ? launchWithAttachments(harness, given, attach.files, attach.images)
        : harness.launch(given);
      command = shellCommand("", {
        ...launch,
        env: { ...env, ...launch.env },
        timeoutMs: 200_000,
        silenceMs,
        home,
      });
      const reader = harness.reader(given);
      const own = reader.patienceMs.bind(reader);
      // A test need not wait as long as the reader would.
      reader.patienceMs = () => own() && Math.min(own(), patienceMs);
      const reading = readingWith(reader);
      reading.kill.addEventListener("abort", this.kill);
      const lines = [];
      await sandbox.box.start(spec, command, source);
      await sandbox.box.gateway.grant(spec.id, command.key, grant);
      await sandbox.box.gateway.grantMcp(spec.id, command.key, mcp);
      const output = sandbox.box.follow(spec.id, command.key, new AbortController().signal);
      const line = (stream, text) => stream === "setup" || lines.push(text);
      const { ending } = await readOutput(output, [], { ...reading, line }).finally(reading.close);
      if (ending.end === "box_failed") throw new Error(ending.message);
      const report = reader.report(ending.end === "exited" ? ending.code : null);
      const { usage } = await sandbox.box.gateway.read(spec.id, command.key, null);
      return { report, ending, usage, log: lines.join("\n") };
    },

    /** The standard output of a shell command in the same box. */
    shell: async (text, stdin = "") =>
      (await sandbox.run(spec, shellCommand(text, { stdin }), source)).stdout,

    /** What would be committed, as lines like "A hello.txt". */
    async changes() {
      const bundle = await collected(sandbox.box, spec.id);
      return bundle ? source.receive(bundle).changes : [];
    },
  };
}
