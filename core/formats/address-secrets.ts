import type { Project, ProjectSettings } from "../contracts/projects/project.ts";
import { named } from "../contracts/projects/setting.ts";
import { settingsTable } from "../contracts/projects/settings.ts";
import { Refusal } from "../contracts/refusal.ts";
import { shapeSpans } from "../policy/secrets/shapes.ts";

// Every viewer reads a project's settings, so their addresses take no secret. Those that are stored with one keep
// working, and are masked.

const MASK = "***";

/** All before the host. A password may hold a slash or an @ that nobody escaped. */
const USER_INFO = /(?<=^[^/]*:\/\/)(?:[^/:[]*:(?!\d+\/).*|[^/]*)(?=@)/s;
/** Without a scheme: `user:password@host/path`, or `TOKEN@host/path`. */
const BARE_USER_INFO = /^[^/:@\s]+:[^/\s]+(?=@[\w.-]+[:/])|(?<=^|\w\/)\w{32,}(?=@[\w.-]+[:/])/;
const PARAMETER = /(?<=[?&#;])(?:([^?&#;=]*)=)?([^?&#;]+)/g;
const SECRET_NAME = /key|token|secret|pass|pwd|sig|auth|cred|jwt|session|^code$/i;

const looksRandom = (text: string): boolean => /(?=[a-z]*\d)[a-z\d]{16}|[a-z]{24}/i.test(text);

/** The user name of an SSH address is no secret. That of a web address is often the token itself. */
function userInfoOf(address: string): string | undefined {
  const [found] = USER_INFO.exec(address) ?? BARE_USER_INFO.exec(address) ?? [];
  return found && (found.includes(":") || !/^[^/]*ssh[^/]*:\/\//i.test(address)) ? found : undefined;
}

/** The parts of an address that are secret, each with as much around it as tells it from ordinary text. */
function secretsIn(address: string): [secret: string, masked: string][] {
  const userInfo = userInfoOf(address);
  const lead = address.includes(`//${userInfo}@`) ? "//" : "";
  const parameters = address.includes("://") ? [...address.matchAll(PARAMETER)] : [];
  const named = parameters.filter(
    ([, name = "", value = ""]) => SECRET_NAME.test(name) || looksRandom(value),
  );
  const values = [
    ...[...(userInfo?.split(":") ?? []), ...named.map(([, , value = ""]) => value)].filter(looksRandom),
    ...shapeSpans(address).map(([start, end]) => address.slice(start, end)),
  ];
  return [
    ...(userInfo ? [[`${lead}${userInfo}@`, `${lead}${MASK}@`] as [string, string]] : []),
    ...named.map(([whole, name]): [string, string] => [whole, name ? `${name}=${MASK}` : MASK]),
    ...values.map((value): [string, string] => [value, MASK]),
  ];
}

const replacing = (text: string, secrets: [string, string][]): string =>
  secrets.reduce((rest, [secret, masked]) => rest.replaceAll(secret, () => masked), text);

/**
 * @example
 * maskAddress("https://me:hunter2@example.com/v1?key=abc"); // "https://***@example.com/v1?key=***"
 */
export const maskAddress = (address: string): string => replacing(address, secretsIn(address));

/** Masks every address in a message. */
export const maskAddressesIn = (text: string): string => text.replace(/\S+/g, maskAddress);

const addressFields = named(settingsTable)
  .filter(({ isAddress }) => isAddress)
  .map(({ key }) => key);

/** The settings with each address changed. `field` is its path, such as `roles.review.modelUrl`. */
function mapAddresses<T extends Partial<ProjectSettings>>(
  settings: T,
  change: (address: string, field: string) => string,
): T {
  const own = addressFields.flatMap((field) =>
    settings[field] ? [[field, change(String(settings[field]), field)]] : [],
  );
  const roles = Object.entries(settings.roles ?? {}).map(([role, agent]) => [
    role,
    agent.modelUrl ? { ...agent, modelUrl: change(agent.modelUrl, `roles.${role}.modelUrl`) } : agent,
  ]);
  const servers = Object.entries(settings.mcpServers ?? {}).map(([name, server]) => [
    name,
    server.url ? { ...server, url: change(server.url, `mcpServers.${name}.url`) } : server,
  ]);
  return {
    ...settings,
    ...Object.fromEntries(own),
    ...(settings.roles && { roles: Object.fromEntries(roles) }),
    ...(settings.mcpServers && { mcpServers: Object.fromEntries(servers) }),
  };
}

function addressesOf(settings: Partial<ProjectSettings>): Map<string, string> {
  const found = new Map<string, string>();
  mapAddresses(settings, (address, field) => {
    found.set(field, address);
    return address;
  });
  return found;
}

export const withMaskedAddresses = <T extends Partial<ProjectSettings>>(settings: T): T =>
  mapAddresses(settings, maskAddress);

export const fieldsWithSecrets = (project: Project): string[] =>
  [...addressesOf(project)].filter(([, address]) => secretsIn(address).length > 0).map(([field]) => field);

const secretsOf = (projects: Project[]): [string, string][] =>
  projects.flatMap((project) => [...addressesOf(project).values()]).flatMap(secretsIn);

/** For `redact`. */
export const addressSecrets = (projects: Project[]): string[] =>
  secretsOf(projects).map(([secret]) => secret);

/** JSON data with each of its texts changed. */
export const mapTexts = <T>(data: T, change: (text: string) => string): T =>
  JSON.parse(JSON.stringify(data), (_, value) => (typeof value === "string" ? change(value) : value));

/** Masks the secrets of these projects' addresses in JSON data, such as a job's earlier errors. */
export function withoutAddressSecrets<T>(data: T, projects: Project[]): T {
  const secrets = secretsOf(projects);
  return secrets.length > 0 ? mapTexts(data, (text) => replacing(text, secrets)) : data;
}

export function remedyFor(field: string): string {
  if (field.endsWith("modelUrl"))
    return "Leave it out, and store the model's key with: beeverforge credential set NAME";
  if (field.startsWith("mcpServers."))
    return "Leave it out, and name it as the server's credential. Store it with: beeverforge credential set NAME";
  const stored = "Leave it out. Store the token of a forge or tracker with: beeverforge credential set NAME";
  return field === "repo"
    ? `${stored}\nFor plain git, give the worker's user an SSH key, or a git credential helper that has the user name too.`
    : stored;
}

/** Refuses an address with a secret. One that is given back as it is stored, or as it is shown, stays as it is stored. */
export function admitAddresses<T extends Partial<ProjectSettings>>(given: T, stored?: Project): T {
  const before = addressesOf(stored ?? {});
  return mapAddresses(given, (address, field) => {
    const was = before.get(field);
    if (was && (address === was || address === maskAddress(was))) return was;
    if (secretsIn(address).length === 0) return address;
    const problem = "holds a user name, a password or a token, which every viewer could read.";
    throw new Refusal("invalid", `The address in ${field} ${problem}`, remedyFor(field), {
      fields: [{ path: field, message: `This address ${problem}\n${remedyFor(field)}` }],
    });
  });
}
