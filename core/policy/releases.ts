import semver from "semver";
import type { Release } from "../contracts/evidence.ts";

export interface VersionedRelease extends Release {
  version: string;
}

/** The tags that are releases, newest first. */
export function releasesAmong(tags: Release[], prefix: string): VersionedRelease[] {
  return tags
    .filter(({ tag }) => tag.startsWith(prefix))
    .map((release) => ({ ...release, version: release.tag.slice(prefix.length) }))
    .filter(({ version }) => /^\d/.test(version) && semver.valid(version) !== null)
    .sort((a, b) => semver.rcompare(a.version, b.version));
}

export const nextVersion = (latest: VersionedRelease | undefined): string =>
  (latest && semver.inc(latest.version, "patch")) || "0.1.0";

export const isNewer = (version: string, latest: VersionedRelease | undefined): boolean =>
  !latest || semver.gt(version, latest.version);

/** A version as an approver types it, with or without the tag's prefix. Null if it is none. */
export function readVersion(typed: string, prefix: string): string | null {
  const text = typed.trim();
  const version = semver.valid(text.startsWith(prefix) ? text.slice(prefix.length) : text);
  // Git allows no ref that ends in ".lock".
  return version?.endsWith(".lock") ? null : version;
}
