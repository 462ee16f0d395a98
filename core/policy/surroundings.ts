import type { Project } from "../contracts/project.ts";
import { Refusal } from "../contracts/refusal.ts";
import { isLocalHost } from "./hosts.ts";

interface Clash {
  applies(project: Project): boolean;
  /** The setting that is marked in a form. */
  field: keyof Project;
  problem: string;
  remedy: string;
}

const inProcess = (uses: (project: Project) => boolean, problem: string, undo: string): Clash => ({
  applies: (project) => project.box === "process" && uses(project),
  field: "box",
  problem: `A process box ${problem}.`,
  remedy: `Use --box container, or ${undo}.`,
});

const clashes: readonly Clash[] = [
  inProcess(({ network }) => network !== "open", "has the machine's whole network", "--network open"),
  inProcess(({ services }) => Object.keys(services).length > 0, "cannot have services", '--service ""'),
  inProcess(({ dockerfile }) => dockerfile !== null, "has no image", '--dockerfile ""'),
  inProcess(
    ({ setupCredentials }) => setupCredentials.length > 0,
    "runs setup where the agent works, so it cannot keep setup's credentials from it",
    '--setup-credentials ""',
  ),
  {
    applies: ({ image, dockerfile }) => image !== null && dockerfile !== null,
    field: "dockerfile",
    problem: "A project has an image or a Dockerfile, and not both.",
    remedy: 'Add --image "" or --dockerfile "".',
  },
  {
    applies: ({ services }) =>
      new Set(Object.values(services).map(({ port }) => port)).size < Object.keys(services).length,
    field: "services",
    problem: "Two services have the same port, and a box's services share one address.",
    remedy: "Give one another port, and tell its program so: for Postgres, PGPORT in its env.",
  },
  {
    applies: ({ credentials, setupCredentials, gateCredentials }) =>
      [...setupCredentials, ...gateCredentials].some((name) => credentials.includes(name)),
    field: "credentials",
    problem: "A credential for setup or the gates is also in --credentials, which the agent gets.",
    remedy: "Take it out of one of them.",
  },
];

/** Refuses settings of a project's boxes that cannot hold together. */
export function refuseClashingSurroundings(project: Project): void {
  const clash = clashes.find(({ applies }) => applies(project));
  if (clash) throw new Refusal("invalid", clash.problem, clash.remedy).at(clash.field);
}

/** The hosts that restricting the project would allow. Null while that is not on offer. */
export function restrictOffer({ box, network, hosts, learnedHosts }: Project): string[] | null {
  if (box !== "container" || network !== "open" || learnedHosts === null) return null;
  return [...new Set([...hosts, ...learnedHosts])].filter((host) => !isLocalHost(host));
}

/** What a person can do where Docker cannot set a firewall. */
export const firewallChoice = (project: string): string =>
  `To run boxes with as much of the firewall as can be set: beeverforge project set ${project} --firewall optional\nOr give them only a list of hosts, which needs no firewall unless a Dockerfile is built: beeverforge project set ${project} --network restricted --hosts HOST,HOST`;
