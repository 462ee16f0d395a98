import { z } from "zod";
import { hostSchema } from "../../core/contracts/boxes/network.ts";
import { networkModes } from "../../core/contracts/boxes/network-modes.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { isHostPort, isLocalHost } from "../../core/policy/boxes/hosts.ts";
import { refuseClashingSurroundings, restrictOffer } from "../../core/policy/boxes/surroundings.ts";
import { amendProject } from "../../db/projects/projects.ts";
import { action, projectField, whole } from "../action.ts";

const networkViewSchema = z.object({
  name: z.string(),
  network: z.enum(networkModes),
  hosts: z.array(z.string()),
});

function restricted(project: Project): Partial<Project> | null {
  const { name, network } = project;
  if (network === "restricted") return null;
  refuseClashingSurroundings({ ...project, network: "restricted" });
  const hosts = restrictOffer(project);
  if (hosts) return { network: "restricted", hosts };
  throw new Refusal(
    "conflict",
    network === "none"
      ? `The boxes of ${name} have no network, so this would give them more.`
      : `The hosts that ${name} needs are not known yet. They are learned when its first card starts.`,
    `An admin can name them: beeverforge project set ${name} --network restricted --hosts HOST,HOST`,
  );
}

export const networkActions = {
  "project.restrict": action({
    summary: "Let a project's boxes reach only the gateway and the hosts that its setup and gates need",
    role: "operator",
    input: z.strictObject({ name: projectField }),
    output: networkViewSchema,
    audit: whole,
    run: ({ db }, { name }) => amendProject(db, name, restricted),
  }),

  "project.allow-host": action({
    summary: "Add a host that a project's boxes may reach, from each job's next box on",
    role: "operator",
    input: z.strictObject({ name: projectField, host: hostSchema }),
    output: networkViewSchema,
    audit: whole,
    async run({ db }, { name, host }) {
      return amendProject(db, name, ({ network, hosts }) => {
        if (isLocalHost(host) && !(network === "open" && isHostPort(host))) {
          throw new Refusal(
            "invalid",
            `${host} is a local address. Only an open box can reach the machine that it runs on, at a port that is listed as host.docker.internal:PORT.`,
            "Run what it needs as a service, with --service, or on another machine.",
          ).at("host");
        }
        return hosts.includes(host) ? null : { hosts: [...hosts, host] };
      });
    },
  }),
};
