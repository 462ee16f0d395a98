import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "../../core/contracts/projects/check.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { cacheKeyOf } from "../../core/policy/boxes/cache-key.ts";
import { bytesIn, removeRunawayFiles } from "../disk-limit.ts";
import { progressTo, removeFolder } from "../files.ts";
import type { CommitCache } from "../git/cache.ts";
import { checkOut } from "../git/check-out.ts";
import { gitConfig } from "../git/environment.ts";
import type { Workspace } from "../git/work/view.ts";
import { collectWork, markPrepared } from "../git/workspace.ts";
import { hostShell } from "../host-shell.ts";
import type { BoxKind, BoxRecord } from "../kind.ts";
import { type RunStep, runSetup, setupFailure } from "../setup.ts";
import { linkInto } from "../toolbox/contents.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { hostPlatform } from "../toolbox/tools.ts";
import { openBrowser } from "./browser.ts";
import { deletedBytes, endProcesses } from "./descendants.ts";
import { chooseFolders, foldersOutside } from "./folders.ts";
import { layout, marks } from "./layout.ts";
import { connectToLoopback, PortClaims } from "./ports.ts";
import { processRuns } from "./runs.ts";

/** A scratch clone on the sandbox's machine, with no isolation. */
export function processKind(cache: CommitCache, toolbox: Toolbox, gatewayUrl: () => string): BoxKind {
  const runs = processRuns();
  const ports = new PortClaims();

  function steps(box: BoxRecord, logFile: string): RunStep {
    return async (name, program, signal) => {
      const run = { name, stdout: logFile, stderr: logFile };
      let handle = "";
      await runs.launch(box, run, program, (given) => {
        handle = given;
      });
      return runs.watch(box, run, handle, signal).catch(async (error: unknown) => {
        await endProcesses(marks(box));
        throw error;
      });
    };
  }

  return {
    ...runs,
    gatewayUrl,
    claimPort: ({ spec }, wanted, progress) => ports.claim(spec.id, wanted, progress),
    connect: (_, port) => connectToLoopback(port),
    openBrowser: (box, progress) => openBrowser(toolbox, box, progress),

    async prepare(box, logFile, signal) {
      const { spec } = box;
      if (spec.network && spec.network.mode !== "open")
        throw new Refusal(
          "invalid",
          "A process box has the machine's whole network.",
          `Use containers: beeverforge project set ${spec.project} --box container`,
        );
      chooseFolders(layout(box).root);
      const paths = layout(box);
      const progress = progressTo(logFile, signal);
      const packs = join(paths.store, "objects/pack");
      for (const folder of [paths.tree, paths.home, paths.toolbox, packs]) {
        mkdirSync(folder, { recursive: true });
      }
      writeFileSync(join(paths.home, ".gitconfig"), gitConfig);
      for (const tool of new Set(spec.tools)) {
        linkInto(paths.toolbox, await toolbox.find(tool, hostPlatform(), progress));
      }
      await cache.linkPacks(cacheKeyOf(spec), packs);
      await checkOut(workspace(box), spec, progress);

      const commands = [...spec.setup, ...spec.afterCheckout];
      const failed = await runSetup(commands, steps(box, logFile), progress);
      if (!spec.disposable) await markPrepared(workspace(box), spec.hidden);
      return failed === null ? null : setupFailure(spec, failed);
    },

    async diskUse(box) {
      const { root } = layout(box);
      return (await bytesIn(root, ...foldersOutside(root))) + deletedBytes(marks(box));
    },

    makeRoom: async (box, run, limitMb) =>
      run && !box.spec.disposable
        ? removeRunawayFiles(workspace(box), join(layout(box).runs, run.name, "stdin"), limitMb)
        : "",

    async home(box) {
      const { home, store } = layout(box);
      return { shell: hostShell, path: home, scratch: join(store, "home") };
    },

    collect: (box) => collectWork(workspace(box), box.spec.commit, box.folder),

    async destroy(box) {
      const { root } = layout(box);
      await endProcesses(marks(box));
      ports.release(box.spec.id);
      for (const folder of foldersOutside(root)) await removeFolder(folder);
      if (existsSync(root)) await removeFolder(root);
    },

    check: async () => [await checkGit()],
  };
}

function workspace(box: BoxRecord): Workspace {
  const { tree, store } = layout(box);
  return { shell: hostShell, tree, store };
}

async function checkGit(): Promise<Check> {
  const name = "process boxes";
  const { code, stdout } = await hostShell("git --version", []);
  if (code !== 0) {
    return { name, status: "failed", message: "The sandbox's machine has no git.", remedy: "Install git." };
  }
  const message = `They run on the sandbox's machine, with no isolation (${stdout.toString().trim()}).`;
  return { name, status: "ok", message };
}
