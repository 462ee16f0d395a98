import { PassThrough } from "node:stream";
import type { Container, MountSettings } from "dockerode";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { BoxRecord, Progress } from "../kind.ts";
import {
  type BrowserProcess,
  browserArguments,
  overPipeScript,
  withoutOwnSandbox,
} from "../pictures/browser.ts";
import { boxName, imageLabel, resourceLimits } from "./containers.ts";
import type { Daemon } from "./daemon.ts";
import { containerShell, startExec } from "./exec.ts";
import type { Images } from "./images/images.ts";
import type { UsableImage } from "./images/probe.ts";
import { keeperUser, toolFolder } from "./layout.ts";
import { proxyPort } from "./network/relay-program.ts";
import { removeContainer } from "./temporary.ts";
import type { ToolboxVolumes } from "./toolbox-volumes.ts";

interface Runtime {
  image: string;
  program: string;
  mounts: MountSettings[];
}

export const browserOf = (daemon: Daemon, box: BoxRecord): Container =>
  daemon.docker.getContainer(`${boxName(daemon, box)}.browser`);

/**
 * A browser is a container in the network namespace of its box, so the box's network mode and firewall hold for the
 * pages that it shows. It has the box's limits, and none of its files, processes or variables.
 */
export class Browsers {
  constructor(
    private readonly images: Images,
    private readonly volumes: ToolboxVolumes,
  ) {}

  async open(daemon: Daemon, box: BoxRecord, progress: Progress): Promise<BrowserProcess> {
    const problems = new Set<string>();
    for (const find of this.runtimes(daemon, box, progress)) {
      progress.signal.throwIfAborted();
      // An earlier try, or an earlier sandbox, may have left one.
      await removeContainer(browserOf(daemon, box));
      try {
        const runtime = await find();
        return await launch(await create(daemon, box, runtime), box.spec, runtime);
      } catch (error) {
        problems.add(error instanceof Refusal ? error.message : explain(error));
      }
    }
    throw new Refusal(
      "unavailable",
      `No Chromium could be started beside the box:\n${[...problems].join("\n")}`,
      "Let the sandbox reach npm's registry or Debian's, or add chromium to the project's image.",
    );
  }

  /** Lists the places to find a Chromium, the pinned one first. That one needs glibc on x64. */
  private runtimes(daemon: Daemon, box: BoxRecord, progress: Progress): (() => Promise<Runtime>)[] {
    const ofProject = async (): Promise<UsableImage> => {
      const { Config } = await daemon.docker.getContainer(boxName(daemon, box)).inspect();
      return this.images.ensure(daemon, Config.Labels[imageLabel] ?? null, progress);
    };
    const withToolbox = async (image: UsableImage): Promise<Runtime> => ({
      image: image.id,
      program: `${toolFolder("chromium")}/chromium`,
      mounts: [await this.volumes.mount(daemon, "chromium", image, progress)],
    });
    const withItsOwn = ({ id }: UsableImage): Runtime => ({ image: id, program: "chromium", mounts: [] });
    const isX64 = daemon.engine.Architecture === "x86_64";
    return [
      async () => withToolbox(await ofProject()),
      async () => withItsOwn(await ofProject()),
      ...(isX64 ? [async () => withToolbox(await this.images.ensure(daemon, null, progress))] : []),
      async () => withItsOwn(await this.images.ensureBrowser(daemon, progress)),
    ];
  }
}

async function create(daemon: Daemon, box: BoxRecord, { image, mounts }: Runtime): Promise<Container> {
  const container = await daemon.docker.createContainer({
    name: browserOf(daemon, box).id,
    Image: image,
    Entrypoint: ["sh", "-c", "while :; do sleep 86400; done"],
    Cmd: [],
    User: keeperUser,
    WorkingDir: "/",
    Env: ["HOME=/tmp", "TMPDIR=/tmp"],
    Labels: daemon.labels,
    Healthcheck: { Test: ["NONE"] },
    HostConfig: {
      ...resourceLimits(daemon, box.spec.limits),
      Init: true,
      NetworkMode: `container:${boxName(daemon, box)}`,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      ReadonlyRootfs: true,
      // What is written here counts toward the memory limit.
      Tmpfs: { "/tmp": "mode=1777" },
      Mounts: mounts,
      LogConfig: { Type: "none", Config: {} },
    },
  });
  await container.start();
  return container;
}

function proxyArguments({ network, services = {} }: BoxSpec): string[] {
  if (network?.mode !== "restricted") return [];
  return [`--proxy-server=127.0.0.1:${proxyPort}`, `--proxy-bypass-list=${Object.keys(services).join(";")}`];
}

async function launch(container: Container, spec: BoxSpec, { program }: Runtime): Promise<BrowserProcess> {
  const trial = await containerShell(container, keeperUser)('exec "$1" --version </dev/null', [program]);
  if (trial.code !== 0) throw new Error(trial.stderr.slice(-500) || `${program} exited with ${trial.code}`);
  const output = new PassThrough();
  let said = "";
  const { stdin } = await startExec(container, {
    script: overPipeScript,
    args: [program, ...withoutOwnSandbox, ...proxyArguments(spec), ...browserArguments("/tmp/profile")],
    user: keeperUser,
    stdout: (chunk) => output.write(chunk),
    stderr(chunk) {
      said = (said + chunk).slice(-1000);
    },
  });
  stdin.once("close", () => output.destroy());
  return {
    input: stdin,
    output,
    said: () => said.trim(),
    async close() {
      stdin.destroy();
      await removeContainer(container);
    },
  };
}
