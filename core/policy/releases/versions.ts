import semver from "semver";
import type { Release } from "../../contracts/jobs/evidence.ts";
import type { Job } from "../../contracts/jobs/job.ts";

export interface VersionedRelease extends Release {
  version: string;
}

/** Picks the tags that are releases, newest first: the prefix and numbers, such as v1.9, but not v2.0.0-rc.1. */
export function releasesAmong(tags: Release[], prefix: string): VersionedRelease[] {
  return tags
    .flatMap((release) => {
      const typed = release.tag.startsWith(prefix) ? release.tag.slice(prefix.length) : "";
      const version = /^\d+(\.\d+)*(\+.+)?$/.test(typed) && semver.coerce(typed, { loose: true })?.version;
      return version ? { ...release, version } : [];
    })
    .sort(
      (a, b) => semver.rcompare(a.version, b.version) || b.tag.localeCompare(a.tag, "en", { numeric: true }),
    );
}

export const nextVersion = (latest: VersionedRelease | undefined): string =>
  (latest && semver.inc(latest.version, "patch")) || "0.1.0";

export const isNewer = (version: string, latest: VersionedRelease | undefined): boolean =>
  !latest || semver.gt(version, latest.version);

/** Parses a version that an approver typed, with or without the tag's prefix. Returns null if it is not valid. */
export function readVersion(typed: string, prefix: string): string | null {
  const text = typed.trim();
  const version = semver.valid(text.startsWith(prefix) ? text.slice(prefix.length) : text);
  return version && semver.prerelease(version) === null ? version : null;
}

/** The version that a job's open question names, for its approval or its rollback. */
export const shownVersion = ({ activity: { wait }, promotion }: Job): string | null =>
  wait?.cause === "promote"
    ? promotion.proposedVersion
    : (wait?.options.find(({ version }) => version)?.version ?? null);
