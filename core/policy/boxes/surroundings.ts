import { mcpCredentialsOf, type Project } from "../../contracts/projects/project.ts";
import { Refusal } from "../../contracts/refusal.ts";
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
  {
    applies: (project) =>
      [...project.credentials, ...project.setupCredentials, ...project.gateCredentials].some((name) =>
        mcpCredentialsOf(project).includes(name),
      ),
    field: "mcpServers",
    problem: "An MCP server's credential stays out of boxes, but the agent, setup or the gates get it too.",
    remedy: "Store a credential of its own for the server.",
  },
];

/** Refuses box settings that contradict each other. */
export function refuseClashingSurroundings(project: Project): void {
  const clash = clashes.find(({ applies }) => applies(project));
  if (clash) throw new Refusal("invalid", clash.problem, clash.remedy).at(clash.field);
}

const IMAGE_PART = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";
const HOST_PART = "[A-Za-z0-9]+(?:-+[A-Za-z0-9]+)*";
const IMAGE_REGISTRY = `(?:${HOST_PART}(?:\\.${HOST_PART})*|\\[[0-9A-Fa-f:]+\\])(?::\\d+)?`;
const IMAGE_NAME = `(?:${IMAGE_REGISTRY}/)?${IMAGE_PART}(?:/${IMAGE_PART})*`;
const IMAGE_DIGEST = "sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}";
const IMAGE = new RegExp(`^(?![^:@]{256})${IMAGE_NAME}(?::\\w[\\w.-]{0,127})?(?:@(?:${IMAGE_DIGEST}))?$`);
const IMAGE_REMEDY = "Give one like node:22 or ghcr.io/team/tools:1.4, with its name in lower case.";

/** The ranges that Docker and Linux accept. Docker reads a CPU limit that rounds to zero as no limit. */
const limits = [
  { field: "cpus", name: "CPU", least: 0.01, most: 8192 },
  { field: "memoryMb", name: "memory", least: 64, most: 2 ** 30 },
  { field: "processes", name: "process", least: 16, most: 2 ** 22 },
] as const;

const imagesOf = ({ image, services }: Project): [field: string, image: string | null][] => [
  ["image", image],
  ...Object.entries(services).map(([name, it]): [string, string] => [`services.${name}.image`, it.image]),
];

/** Refuses a new image or limit that no container could start with. An unchanged value is not checked again. */
export function refuseUnusableSurroundings(project: Project, before?: Project): void {
  const stored = new Map(before && imagesOf(before));
  for (const [field, image] of imagesOf(project)) {
    if (image !== null && image !== stored.get(field) && !IMAGE.test(image))
      throw new Refusal("invalid", `${image} is not the name of an image.`, IMAGE_REMEDY).at(field);
  }
  for (const { field, name, least, most } of limits) {
    const value = project[field];
    if (value === before?.[field] || (value >= least && value <= most)) continue;
    const remedy = `Give a number from ${least} to ${most.toLocaleString("en")}.`;
    throw new Refusal("invalid", `Docker cannot set a ${name} limit of ${value}.`, remedy).at(field);
  }
}

/** Returns the hosts that restricting the project would allow, or null if restricting is not offered. */
export function restrictOffer({ box, network, hosts, learnedHosts }: Project): string[] | null {
  if (box !== "container" || network !== "open" || learnedHosts === null) return null;
  return [...new Set([...hosts, ...learnedHosts])].filter((host) => !isLocalHost(host));
}

/** What a person can do where Docker cannot set a firewall. */
export const firewallChoice = (project: string): string =>
  `To run boxes with as much of the firewall as can be set: beeverforge project set ${project} --firewall optional\nOr give them only a list of hosts, which needs no firewall unless a Dockerfile is built: beeverforge project set ${project} --network restricted --hosts HOST,HOST`;
