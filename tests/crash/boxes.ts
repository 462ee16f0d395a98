import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readdirSync, readlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { bridgeHost } from "../agents/places.ts";
import { holdings } from "../sandbox/docker.ts";
import { createAgent } from "../support/agent.ts";
import { clearDocker, dockerEnv } from "../support/containers.ts";
import { kill, unlessGone } from "./processes.ts";

const processesIn = ({ home }) =>
  readdirSync("/proc").filter(
    (pid) =>
      /^\d+$/.test(pid) &&
      unlessGone(() => readlinkSync(`/proc/${pid}/cwd`))?.startsWith(join(home, "sandbox")),
  );

const containersOf = ({ home }) => holdings(join(home, "sandbox")).containers();

/** A container shares no folder with the test. So its agent reports to a server, which keeps the same files. */
async function reportingAgent(dir, roles) {
  const agent = createAgent(dir, {});
  const server = createServer(async (request, response) => {
    const [, what, name] = request.url.split("/");
    const body = await text(request).catch(() => "");
    if (what === "launch") {
      appendFileSync(join(dir, "launches"), `${name}\n`);
      const n = agent.launches().filter((role) => role === name).length;
      writeFileSync(join(dir, `${name}-${n}.prompt`), body);
    } else writeFileSync(join(dir, `${name}.pid`), body);
    response.end(what === "launch" ? roles[name] : "");
  });
  await once(server.listen(0, bridgeHost()).unref(), "listening");
  const address = `host.docker.internal:${server.address().port}`;
  const post = `fetch("http://${address}/" + process.argv[1], { method: "POST", body: fs.readFileSync(0) })
    .then((reply) => reply.text()).then(console.log)`;
  const command = `report() { node -e '${post}' "$1"; }
    hold() { echo $$ | report "hold/$1"; sleep 3600; }
    PROMPT=$(mktemp); cat >"$PROMPT"; script=$(report "launch/$BEEVERFORGE_ROLE" <"$PROMPT") && eval "$script"`;
  return { ...agent, command, settings: { hosts: [address] } };
}

/** For each kind of box: what its factory needs, its scripted agent, what is left of a factory's boxes, and how to end them. */
export const boxKinds = {
  process: {
    env: () => ({}),
    agent: createAgent,
    left: (factory) => [...factory.boxes(), ...processesIn(factory)],
    kill: (factory) => processesIn(factory).forEach(kill),
    clear() {},
  },
  container: {
    env: dockerEnv,
    agent: reportingAgent,
    left: containersOf,
    kill: (factory) => spawnSync("docker", ["kill", ...containersOf(factory)]),
    clear: clearDocker,
  },
};
