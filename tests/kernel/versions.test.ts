import { expect, test } from "vitest";
import { tagPrefixAmong } from "../../core/policy/releases/tag-prefix.ts";
import { isNewer, nextVersion, readVersion, releasesAmong } from "../../core/policy/releases/versions.ts";

const now = Date.UTC(2027, 2, 2);
const among = (tags, prefix) =>
  releasesAmong(
    tags.map((tag) => ({ tag, commit: tag })),
    prefix,
  );

test("versions are ordered as numbers, however many, and other tags are no releases", () => {
  const tags = "v1.9 v1.10.0 v2.0.0-rc.1 vv3.0.0 2.0.0 vintage v1.10.0.2 v1.10.0.10 v1.10 v3.0.0-staging";
  expect(among(tags.split(" "), "v").map(({ version }) => version)).toEqual([
    "1.10.0.10",
    "1.10.0.2",
    "1.10.0",
    "1.10",
    "1.9",
  ]);
});

test.each([
  ["", "v0.1.0"],
  ["v1.2.3 v1 v1.2", "v1.2.4"],
  ["v1.8 v1.9", "v1.10"],
  ["v1.19.1 v1.19.2 v1.20", "v1.20.1"],
  ["v1.2.3.9", "v1.2.3.10"],
  ["v9 v41", "v42"],
  ["2023 2024", "2025"],
  ["build-007", "build-008"],
  ["1.2.3 backup-20240101 sprint-12 staging-1.3.0", "1.2.4"],
  ["release-1.08", "release-1.09"],
  ["release-1.1 release-1.2 fonts-4.0", "release-1.3"],
  ["v1.0.0 v1.1.0 tools/v3.0.0", "v1.1.1"],
  ["release/1.2.3", "release/1.2.4"],
  ["@team/s3-shop@1.2.3", "@team/s3-shop@1.2.4"],
  ["shop-8_5_0", "shop-8_5_1"],
  ["5.2.0.Final", "5.2.1.Final"],
  ["v1.2.3-prod v1.2.4-staging", "v1.2.4-prod"],
  ["v1.9.0 v2.0.0-rc.1", "v1.9.1"],
  ["v1.0.0-alpha.12 v1.0.0-beta.9 v1.0.0-beta.10", "v1.0.0-beta.11"],
  ["v0.3.0-alpha", "v0.3.1-alpha"],
  ["1.0.0rc1", "1.0.0rc2"],
  ["v1.2.3+9 v1.2.3+45", "v1.2.4+46"],
  ["v1.2.3+k3s1 v1.2.4+k3s1", "v1.2.5+k3s1"],
  ["v1.2.3+sha.5114f85", "v1.2.4"],
  ["v2024.01.05", "v2027.03.02"],
  ["2026.12.30", "2027.03.02"],
  ["2026.1.5 2026.1.31", "2027.3.2"],
  ["2027.03.02", "2027.03.02.1"],
  ["2027.03.02 2027.03.02.1", "2027.03.02.2"],
  ["2027.03.01 2027.03.01.1", "2027.03.02"],
  ["2027.02.28.1 2027.02.28.2", "2027.03.02.1"],
  ["release-2026-12-05", "release-2027-03-02"],
  ["2026.12.05-3", "2027.03.02-1"],
  ["20261205", "20270302"],
  ["20261205.2", "20270302.1"],
  ["2026120503", "2027030201"],
  ["2027.02.0 2027.02.1", "2027.03.0"],
  ["2027.03.9 2027.03.10", "2027.03.11"],
  ["2027.02.4", "2027.03.1"],
  ["26.04 26.10", "27.03"],
  ["v26.10", "v26.11"],
  ["2027.1.4", "2027.1.5"],
  ["2026.3.0 2026.3.1", "2027.1.0"],
  ["2026.3", "2027.1"],
  ["2099.01.05", "2099.01.05.1"],
])("after the tags %j comes %s, which may also be typed, and is then the latest", (text, wanted) => {
  const tags = text.split(" ");
  const { prefix, warnings } = tagPrefixAmong(tags);
  const releases = among(tags, prefix);
  const next = nextVersion(releases, now);
  expect([prefix + next, warnings]).toEqual([wanted, []]);
  expect([readVersion(wanted, prefix, next), isNewer(next, releases[0])]).toEqual([next, true]);
  expect(among([...tags, wanted], prefix)[0].tag).toBe(wanted);
});

test("tags that look like versions and cannot be read are warned of", () => {
  expect(tagPrefixAmong(["demo", "v1.2.3-jre"]).warnings).toEqual([expect.stringContaining('"v1.2.3-jre"')]);
  expect(tagPrefixAmong(["demo", "sprint-12"]).warnings).toEqual([]);
});

test("tags that disagree on their prefix are warned of", () => {
  expect(tagPrefixAmong(["api@1.0.0", "web@2.0.0"])).toEqual({
    prefix: "v",
    warnings: [expect.stringContaining('"api@", "web@"')],
  });
});

test.each([
  [
    "1.0.1",
    [" release-2.0.0", "v2.0.0", "2.0.0+7"],
    ["2.0", "2.0.0.0", "2.0.0-rc.1", "2.01.0", "2.0.0+a.lock", "soon"],
  ],
  ["1.10", ["2.0"], ["2.0.0", "2"]],
  ["42", ["50"], ["43.0"]],
  ["099", ["100", "1000"], ["99"]],
  ["2027.03.02", ["2027.03.03", "2027.03.02.1", "2027.10.11"], ["2027.3.3", "3.0.0", "2027-03-03"]],
  ["2027.10.12", ["2028.01.05"], ["28.01.05"]],
  ["1.0.0-beta.4", ["1.0.0-rc.1", "1.0.0"], ["1.0.0-staging"]],
])("where %s is proposed, %j may be typed, and %j may not", (proposed, good, bad) => {
  const read = (typed) => readVersion(typed, "release-", proposed);
  expect(good.map(read)).toEqual(good.map((it) => it.replace(/^\D+/, "")));
  expect(bad.filter(read)).toEqual([]);
});

test.each([
  ["1.2.3.5", "1.2.3.4", true],
  ["1.9.0", "1.9", false],
  ["2027.03.02", "2027.3.2", false],
  ["1.0.0", "1.0.0-rc.1", true],
  ["1.0.0-beta.9", "1.0.0-beta.10", false],
])("whether %s is above %s is %s", (version, latest, above) => {
  expect(isNewer(version, among([latest], "")[0])).toBe(above);
});
