import type { Service } from "../../contracts/boxes/network.ts";
import type { BoxSettings, Offer } from "../../contracts/projects/offer.ts";
import type { Draft } from "../../contracts/projects/onboarding.ts";
import type { Project } from "../../contracts/projects/project.ts";
import { shellWord } from "../../formats/shell.ts";
import type { Tools } from "../../inference/stack.ts";

/** An image and services that the gates seem to need. */
type Suggestion = BoxSettings & Partial<Pick<Draft, "imageReason" | "serviceReasons">>;

type Boxed = BoxSettings & Pick<Project, "name" | "box">;
type Part = Partial<Pick<Offer, "settings" | "sets" | "notes">>;

const sourceOf = ({ image, dockerfile }: BoxSettings): string | null =>
  dockerfile ? `an image built from ${dockerfile}` : image && `the image ${image}`;

const withReason = (sentence: string, reason?: string | null): string =>
  reason ? `${sentence} Reason: ${reason}` : sentence;

const pairs = (values: Record<string, string> = {}): string[] =>
  Object.entries(values).map(([name, value]) => `${name}=${value}`);

/** All that a service would run with, since the admin agrees to what is shown. */
function describeService(name: string, { image, port, env, args, ready, variables }: Service): string {
  const details = [
    ["It gets", pairs(env).join(", ")],
    ["It runs", args?.map(shellWord).join(" ")],
    ["It is ready when this passes:", ready],
    ["The box gets", pairs(variables).join(", ")],
  ].flatMap(([label, value]) => (value ? `${label} ${value}.` : []));
  return [`The service ${name}: ${image}, at ${name}:${port}.`, ...details].join(" ");
}

function imagePart(project: Boxed, suggested: Suggestion): Part {
  const [own, wanted] = [sourceOf(project), sourceOf(suggested)];
  if (!wanted || wanted === own) return {};
  const { image, dockerfile } = suggested;
  if (!own)
    return {
      settings: dockerfile ? { dockerfile } : { image },
      sets: [withReason(`${wanted.replace(/^./, (it) => it.toUpperCase())}.`, suggested.imageReason)],
    };
  const flags = dockerfile
    ? `--dockerfile ${shellWord(dockerfile)}${project.image ? ' --image ""' : ""}`
    : `--image ${shellWord(image ?? "")}${project.dockerfile ? ' --dockerfile ""' : ""}`;
  const kept = withReason(
    `${project.name} keeps ${own}, although ${wanted} is suggested.`,
    suggested.imageReason,
  );
  return { notes: [`${kept} To switch: beeverforge project set ${project.name} ${flags}`] };
}

function servicesPart(project: Boxed, suggested: Suggestion): Part {
  const services = { ...project.services };
  const [sets, notes]: [string[], string[]] = [[], []];
  for (const [name, service] of Object.entries(suggested.services)) {
    const [ownName, own] =
      Object.entries(services).find(([other, { port }]) => other === name || port === service.port) ?? [];
    if (!own) {
      services[name] = service;
      sets.push(withReason(describeService(name, service), suggested.serviceReasons?.[name]));
    } else if (ownName !== name || own.image !== service.image || own.port !== service.port)
      notes.push(
        `The service ${ownName} (${own.image} on port ${own.port}) stays, and leaves no room for the suggested ${name} (${service.image} on port ${service.port}). To change it, run: beeverforge project set ${project.name}`,
      );
  }
  return { settings: sets.length > 0 ? { services } : {}, sets, notes };
}

/** What to do by hand for a process box, which has neither an image nor services. */
function notesForProcessBox(suggested: Suggestion): string[] {
  const source = sourceOf(suggested);
  const install = `A process box has no image, so the factory's machine needs the tools of ${source}.`;
  return [
    ...(source ? [withReason(install, suggested.imageReason)] : []),
    ...Object.entries(suggested.services).map(
      ([name, service]) =>
        `A process box has no services, so start this one on the factory's machine, and give its address in the manifest's env. ${describeService(name, service)}`,
    ),
  ];
}

/**
 * What of a suggestion can be set in one step. It only adds: what an admin has set stays, and a note names the difference.
 *
 * @example
 * offerFor(project, { image: "golang:1", dockerfile: null, services: {} }).settings; // { image: "golang:1" }
 */
export function offerFor(project: Boxed, suggested: Suggestion): Offer {
  const parts: Part[] =
    project.box === "process"
      ? [{ notes: notesForProcessBox(suggested) }]
      : [imagePart(project, suggested), servicesPart(project, suggested)];
  return {
    settings: Object.assign({}, ...parts.map(({ settings }) => settings)),
    was: { image: project.image, dockerfile: project.dockerfile, services: project.services },
    sets: parts.flatMap(({ sets = [] }) => sets),
    notes: parts.flatMap(({ notes = [] }) => notes),
  };
}

/**
 * The draft for a project's boxes. It stays the same once its offer is accepted. Boxes with other tools get commands for
 * those, and the draft still names the image that the repository suggests.
 */
export async function draftFor(project: Boxed, infer: (tools: Tools) => Promise<Draft>): Promise<Draft> {
  const usual = await infer("default image");
  if (project.box === "container" && [null, sourceOf(usual)].includes(sourceOf(project))) return usual;
  const { image, dockerfile, imageReason } = usual;
  return { ...(await infer("own")), image, dockerfile, imageReason };
}
