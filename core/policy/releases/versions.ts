import type { Release } from "../../contracts/jobs/evidence.ts";
import type { Job } from "../../contracts/jobs/job.ts";
import { isCalendar, nextByCalendar } from "./calendar.ts";
import { compareVersions, isPadded, kinds, parseVersion, raised, type Version } from "./version-form.ts";

/** How many of the latest releases show a repository's form. */
const RECENT = 12;

export interface VersionedRelease extends Release {
  /** The tag without its prefix. */
  version: string;
}

/** Picks the tags that are releases, newest first. Pre-releases count only where there is nothing else. */
export function releasesAmong(tags: Release[], prefix: string): VersionedRelease[] {
  const all = tags.flatMap((release) => {
    const form = release.tag.startsWith(prefix) && parseVersion(release.tag.slice(prefix.length));
    return form ? { release, form } : [];
  });
  const kind = kinds.find((it) => all.some(({ form }) => form.kind === it));
  return all
    .filter(({ form }) => form.kind === kind)
    .sort((a, b) => compareVersions(b.form, a.form) || b.release.tag.length - a.release.tag.length)
    .map(({ release }) => ({ ...release, version: release.tag.slice(prefix.length) }));
}

function nextNumbers(latest: Version, recent: Version[], now: number): string {
  const dated = nextByCalendar(latest, recent, new Date(now));
  if (dated) return dated;
  // Some teams write `1.20` for 1.20.0, and then go on with `1.20.1`.
  const longer = recent.filter(({ parts }) => parts.length > latest.parts.length);
  return longer.length > recent.length / 2
    ? `${latest.numbers}${/\D/.exec(longer[0]?.numbers ?? "")?.[0]}1`
    : raised(latest.numbers);
}

/** A build's number is raised, and a fixed word is kept. A commit's id or a date would be wrong for the next release. */
function nextBuild({ build }: Version, before: Version | undefined): string {
  if (/^(?:build[.-]?|b)?\d{1,6}$/i.test(build)) return `+${raised(build)}`;
  return build && (build === before?.build || !/\d/.test(build)) ? `+${build}` : "";
}

/** The version after these releases, which come newest first, written as they are. */
export function nextVersion(releases: VersionedRelease[], now: number): string {
  const recent = releases.slice(0, RECENT).flatMap(({ version }) => parseVersion(version) ?? []);
  const [latest, before] = recent;
  if (!latest) return "0.1.0";
  const { numbers, suffix } = latest;
  const next = /\d$/.test(suffix) ? numbers + raised(suffix) : nextNumbers(latest, recent, now) + suffix;
  return next + nextBuild(latest, before);
}

export function isNewer(version: string, latest: VersionedRelease | undefined): boolean {
  const [next, last] = [parseVersion(version), latest && parseVersion(latest.version)];
  return !last || (next !== null && compareVersions(next, last) > 0);
}

/** A job may have pinned another prefix than the project has now. */
export const isPreRelease = (tag: string, prefix: string): boolean =>
  parseVersion(tag.startsWith(prefix) ? tag.slice(prefix.length) : tag.replace(/^\D*/, ""))?.kind ===
  "pre-release";

function hasFormOf(typed: Version, like: Version): boolean {
  // The first full release may follow pre-releases. A pre-release among full ones would not count as a release.
  const fitsSuffix =
    like.kind === "pre-release" ? typed.kind === like.kind || !typed.suffix : typed.suffix === like.suffix;
  const [given, wanted] = [typed, like].map(({ numbers }) => numbers.replace(/\d/g, "")) as [string, string];
  const isDate = isCalendar(like);
  // A date may have a counter after it.
  const fitsParts =
    given === wanted ||
    (isDate && isCalendar(typed) && (given.slice(0, -1) === wanted || wanted.slice(0, -1) === given));
  const fitsWidth = (part: string, index: number): boolean => {
    const other = like.parts[index] ?? part;
    if (isPadded(other)) return part.length === other.length || (!isDate && part.length > other.length);
    if (isDate && index === 0) return part.length === other.length;
    return !isPadded(part) || part.length === other.length;
  };
  return fitsSuffix && fitsParts && typed.parts.every(fitsWidth);
}

/** Reads a version that an approver typed, with or without the tag's prefix. Null unless it is written like `proposed`. */
export function readVersion(typed: string, prefix: string, proposed: string | null): string | null {
  const like = proposed === null ? null : parseVersion(proposed);
  const fits = (text: string): boolean => {
    const version = !text.endsWith(".lock") && parseVersion(text);
    return Boolean(version && (!like || hasFormOf(version, like)));
  };
  const text = typed.trim();
  return (
    [text.startsWith(prefix) ? text.slice(prefix.length) : text, text.replace(/^v/i, "")].find(fits) ?? null
  );
}

/** The version that a job's open question names, for its approval or its rollback. */
export const shownVersion = ({ activity: { wait }, promotion }: Job): string | null =>
  wait?.cause === "promote"
    ? promotion.proposedVersion
    : (wait?.options.find(({ version }) => version)?.version ?? null);
