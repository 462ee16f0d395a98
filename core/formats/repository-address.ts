import type { Project } from "../contracts/projects/project.ts";
import { Refusal } from "../contracts/refusal.ts";

const hostKinds = ["github", "gitea"] as const;
export type HostKind = (typeof hostKinds)[number];

export const isHostKind = (kind: string): kind is HostKind => hostKinds.some((it) => it === kind);

/** An address that git reaches over the network, as opposed to a folder. */
export const isRemoteAddress = (repo: string): boolean =>
  !repo.startsWith("file:///") && /^(https?|ssh|git):\/\/\w|^[\w][\w.@-]*:[^:]/.test(repo);

/** Its merges are pushed straight to a host, whose branch protection plain git cannot read. */
export const pushesUnchecked = ({ forge, repo }: Pick<Project, "forge" | "repo">): boolean =>
  forge === "local" && isRemoteAddress(repo);

/** A change that a person has to choose. */
export const startsPushingUnchecked = (to: Pick<Project, "forge" | "repo">, before?: Project): boolean =>
  pushesUnchecked(to) && !(before && pushesUnchecked(before));

/** A repository on GitHub or Gitea, and the stored credential that reaches it. */
export interface Place {
  kind: HostKind;
  /** The host's address in a browser, without a slash at its end. */
  site: string;
  /** `owner/name`. */
  slug: string;
  credential: string;
}

const credentials = { github: "GITHUB_TOKEN", app: "GITHUB_APP_PRIVATE_KEY", gitea: "GITEA_TOKEN" };
export const usualCredentials = Object.values(credentials);
export const usualCredential = (kind: HostKind): string => credentials[kind];

const NAME = /^(?!\.+$)[\w.-]+$/;
/** What follows a repository's own address when it is copied from one of its pages. */
const PAGES = ["issues", "pulls", "pull", "tree", "blob", "src", "actions", "commits", "settings"];

function hostAndPath(typed: string): { site: string | null; path: string } | null {
  if (/^(https?|ssh|git):\/\//i.test(typed)) {
    const url = URL.parse(typed);
    const onWeb = url?.protocol.startsWith("http");
    if (!url || (onWeb && url.username)) return null;
    return { site: onWeb ? url.origin : `https://${url.hostname}`, path: url.pathname };
  }
  const [, host, path = ""] =
    /^(?:[\w.-]+@)?([\w.-]+):(.+)$/.exec(typed) ?? /^([\w-]+\.[\w.-]+)(\/.+\/.+)$/.exec(typed) ?? [];
  if (host) return { site: `https://${host.toLowerCase()}`, path };
  return /^[^/]+\/[^/]+\/?$/.test(typed) ? { site: null, path: typed } : null;
}

/** Reads `owner/name`, or an HTTPS or SSH address. Null if it is none of them. */
export function readRepositoryAddress(typed: string): { site: string | null; slug: string } | null {
  const found = hostAndPath(typed.trim());
  const parts = found?.path.split("/").filter(Boolean) ?? [];
  const page = parts.findIndex((part, index) => index >= 2 && PAGES.includes(part));
  const own = page < 0 ? parts : parts.slice(0, page);
  const [owner = "", name = ""] = [own.at(-2), own.at(-1)?.replace(/\.git$/, "")];
  if (!found || !NAME.test(owner) || !NAME.test(name)) return null;
  // Gitea may be served under a path.
  return { site: found.site && [found.site, ...own.slice(0, -2)].join("/"), slug: `${owner}/${name}` };
}

/** Also takes the API's address, which is what other tools ask for. */
function siteOf(typed: string): string {
  const url = new URL(typed);
  url.hostname = url.hostname.replace(/^(?:api|www|ssh)\.(?=github\.com$|.+\.ghe\.com$)/, "");
  return url.origin + url.pathname.replace(/(\/api\/v[13])?\/*$/, "");
}

interface Given {
  repo: string;
  url: string | null;
  credential: string | null;
}

function place(kind: HostKind, { githubApp, repo }: Project, given: Given, port: "forge" | "tracker"): Place {
  const address = readRepositoryAddress(given.repo);
  const field = given.repo === repo ? "repo" : "trackerRepo";
  if (!address) {
    const option = port === "tracker" ? " in --tracker-repo" : "";
    throw new Refusal(
      "invalid",
      `The ${port} is ${kind}, and that is no address of a repository there.`,
      `Give owner/name${option}, or its HTTPS or SSH address, without a token in it.`,
    ).at(field);
  }
  const site = given.url ?? address.site ?? (kind === "github" ? "https://github.com" : null);
  if (site === null)
    throw new Refusal(
      "invalid",
      `Nothing says which Gitea has ${address.slug}.`,
      `Give its whole address, or set --${port}-url.`,
    ).at(field);
  const usual = credentials[kind === "github" && githubApp ? "app" : kind];
  return { kind, site: siteOf(site), slug: address.slug, credential: given.credential ?? usual };
}

export const forgePlace = (project: Project, kind: HostKind): Place =>
  place(
    kind,
    project,
    { repo: project.repo, url: project.forgeUrl, credential: project.forgeCredential },
    "forge",
  );

/** What the tracker's own settings leave open is the forge's, unless that is another host. */
export function trackerPlace(project: Project, kind: HostKind): Place {
  const { forge, repo, trackerRepo, trackerUrl, trackerCredential } = project;
  const ownHost = trackerUrl ?? readRepositoryAddress(trackerRepo ?? "")?.site ?? null;
  const together = forge === kind || !isHostKind(forge);
  const shared = forge === kind ? forgePlace(project, kind) : null;
  const url = ownHost ?? (together ? (shared?.site ?? project.forgeUrl) : null);
  const sameHost = ownHost === null ? together : siteOf(ownHost) === shared?.site;
  const given = {
    repo: trackerRepo ?? (together ? repo : forgePlace(project, forge).slug),
    url,
    credential: trackerCredential ?? (sameHost ? project.forgeCredential : null),
  };
  return place(kind, project, given, "tracker");
}

export const placesOf = (project: Project): Partial<Record<"forge" | "tracker", Place>> => ({
  ...(isHostKind(project.forge) && { forge: forgePlace(project, project.forge) }),
  ...(isHostKind(project.tracker) && { tracker: trackerPlace(project, project.tracker) }),
});

export const hostCredentials = (project: Project): string[] =>
  Object.values(placesOf(project)).map(({ credential }) => credential);

export const isHosted = ({ tracker, forge }: Project): boolean => isHostKind(tracker) || isHostKind(forge);
