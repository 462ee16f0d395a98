import { setTimeout as sleep } from "node:timers/promises";
import type { Container } from "dockerode";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import type { Service } from "../../core/contracts/boxes/network.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { Progress } from "../kind.ts";
import { resourceLimits } from "./containers.ts";
import type { Daemon } from "./daemon.ts";
import { containerShell, startExec } from "./exec.ts";
import { asAssignments } from "./layout.ts";

const readyMs = 180_000;
const pollMs = 200;

/** These are enough for an entrypoint that gives its files to a user and then becomes that user. */
const capabilities = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "NET_BIND_SERVICE", "SETGID", "SETUID"];

/** This runs in the box, which shares the service's sockets. State 0A means listening. */
const listensScript = `cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | {
  while read -r _ near _ state _; do [ "\${near#*:} $state" != "$1 0A" ] || exit 0; done; exit 1
}`;

export const serviceName = (owner: string, name: string): string => `${owner}.service.${name}`;

interface ServiceSpec {
  /** The container whose network namespace the service joins. */
  owner: string;
  name: string;
  service: Service;
  limits: BoxSpec["limits"];
}

/** Starts a service from an image that Docker has, and waits until it is ready. */
export async function startService(daemon: Daemon, wanted: ServiceSpec, progress: Progress): Promise<void> {
  const { owner, name, service, limits } = wanted;
  progress.log(`Starting the service ${name}\n`);
  const container = await daemon.docker.createContainer({
    name: serviceName(owner, name),
    Image: service.image,
    Cmd: service.args,
    Env: asAssignments(service.env ?? {}),
    Labels: daemon.labels,
    HostConfig: {
      ...resourceLimits(daemon, limits),
      NetworkMode: `container:${owner}`,
      CapDrop: ["ALL"],
      CapAdd: capabilities,
      SecurityOpt: ["no-new-privileges"],
      ShmSize: 256 * 1024 * 1024,
      LogConfig: { Type: "json-file", Config: { "max-size": "1m" } },
    },
    // With a terminal, Docker gives the log as plain text.
    Tty: true,
  });
  const unready = async (problem: string): Promise<Refusal> => {
    const said = await container.logs({ stdout: true, stderr: true, tail: 15 }).then(String, () => "");
    return new Refusal(
      "invalid",
      `The service ${name} ${problem}.\n${said.replaceAll("\r", "").slice(-2000)}`.trim(),
      "Correct its image, port or variables with: beeverforge project set PROJECT --service …",
    );
  };
  await container.start().catch(async (error: unknown) => {
    throw await unready(`could not be started: ${explain(error)}`);
  });

  const deadline = AbortSignal.timeout(readyMs);
  const signal = AbortSignal.any([progress.signal, deadline]);
  const port = service.port.toString(16).toUpperCase().padStart(4, "0");
  for (let listens = false; ; await sleep(pollMs, null, { signal: progress.signal })) {
    const { State } = await container.inspect();
    if (!State.Running) throw await unready(`exited with status ${State.ExitCode}`);
    listens ||= (await containerShell(daemon.docker.getContainer(owner))(listensScript, [port])).code === 0;
    if (listens && (!service.ready || (await succeeds(container, service.ready, signal)))) return;
    if (!deadline.aborted) continue;
    const lacking = listens ? `pass "${service.ready}"` : `listen on port ${service.port}`;
    throw await unready(`did not ${lacking} within ${readyMs / 60_000} minutes`);
  }
}

async function succeeds(container: Container, script: string, signal: AbortSignal): Promise<boolean> {
  const request = { script, args: [], user: "", stdout() {}, stderr() {}, signal };
  const code = await startExec(container, request).then((exec) => exec.exitCode().catch(() => null));
  return code === 0;
}
