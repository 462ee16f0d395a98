import { expect, test } from "vitest";
import { builtIns } from "../../adapters/built-ins.ts";
import { placesOf } from "../../adapters/places.ts";
import { defaultProjectSettings } from "../../core/contracts/projects/project.ts";
import { onHostOf, resolveAddress } from "../../core/formats/linked-address.ts";

const places = (settings) => placesOf(builtIns(), { ...defaultProjectSettings, name: "shop", ...settings });

test.each([
  "team/my.shop",
  " team/my.shop.git ",
  "github.com/team/my.shop",
  "https://github.com/team/my.shop",
  "https://www.GitHub.com/team/my.shop.git/",
  "https://github.com/team/my.shop/issues/12?x=1#top",
  "https://github.com/team/my.shop/tree/main/src",
  "git@github.com:team/my.shop.git",
  "ssh://git@ssh.github.com:443/team/my.shop.git",
])("%s is one repository", (repo) => {
  expect(places({ repo, forge: "github" })).toEqual({
    forge: { server: "https://github.com", slug: "team/my.shop", credential: "GITHUB_TOKEN" },
  });
});

test.each([
  [{ repo: "http://forge.test:3000/gitea/team/shop.git" }, "http://forge.test:3000/gitea"],
  [{ repo: "ssh://git@forge.test:2222/team/shop.git" }, "https://forge.test"],
  [{ repo: "git@ssh.forge.test:team/shop", forgeUrl: "https://forge.test/" }, "https://forge.test"],
  [{ repo: "team/shop", forgeUrl: "https://forge.test/api/v1" }, "https://forge.test"],
])("%j is at %s", (settings, server) => {
  expect(places({ ...settings, forge: "gitea" }).forge).toMatchObject({ server, slug: "team/shop" });
});

test.each([
  "shop",
  "/home/team/shop",
  "../shop",
  "team/..",
  "team/sh op",
  "https://github.com/team",
  "https://token@github.com/team/shop",
])("%s is refused with the forms that are taken", (repo) => {
  expect(() => places({ repo, forge: "github" })).toThrow(
    expect.objectContaining({ remedy: expect.stringContaining("owner/name") }),
  );
});

test("a tracker shares the forge's server and token only where it is on that server", () => {
  const code = { repo: "team/shop", forge: "github", forgeUrl: "https://corp.test", forgeCredential: "CORP" };
  const tracker = (more) => places({ ...code, tracker: "github", ...more }).tracker;
  expect(tracker({ trackerRepo: "team/tickets" })).toMatchObject({
    server: "https://corp.test",
    slug: "team/tickets",
    credential: "CORP",
  });
  expect(tracker({ trackerRepo: "https://github.com/other/tickets" })).toMatchObject({
    server: "https://github.com",
    credential: "GITHUB_TOKEN",
  });
  expect(tracker({ tracker: "gitea", trackerUrl: "https://forge.test" })).toMatchObject({
    slug: "team/shop",
    credential: "GITEA_TOKEN",
  });
  expect(() => tracker({ tracker: "gitea" })).toThrow("Nothing says which Gitea");
});

test.each([
  ["https://example.com/team/shop.git", "../ui.git", "https://example.com/team/ui.git"],
  ["https://example.com/team/shop.git", "../../../../other.test/x", "https://example.com/other.test/x"],
  ["git@example.com:team/shop.git", "../../tools/ui", "git@example.com:tools/ui"],
  ["ssh://git@example.com:2222/team/shop", "./ui", "ssh://git@example.com:2222/team/shop/ui"],
  ["/repos/shop", "../ui", "/repos/ui"],
  ["/repos/shop", "file:///repos/ui", "/repos/ui"],
  ["https://example.com/team/shop.git", "/repos/ui", null],
  ["https://example.com/team/shop.git", "file:///repos/ui", null],
  ["/repos/shop", "ext::sh -c true", null],
  ["/repos/shop", "--upload-pack=x:y", null],
  ["/repos/shop", "", null],
])("in %s, a submodule at %s is fetched from %s", (parent, address, expected) => {
  expect(resolveAddress(parent, address)).toBe(expected);
});

test.each([
  ["https://example.com/git/team/ui.git", "https://example.com/git/team/ui.git"],
  ["http://me@EXAMPLE.com/git/team/ui", "https://example.com/git/team/ui"],
  ["git@example.com:team/ui.git", "https://example.com/git/team/ui.git"],
  ["ssh://git@example.com:2222/team/ui.git", "https://example.com/git/team/ui.git"],
  ["https://example.com:8443/team/ui.git", null],
  ["https://example.com.other.test/team/ui.git", null],
  ["https://example.com@other.test/team/ui.git", null],
  ["git@other.test:example.com/ui.git", null],
])("for %s, the project's token goes to %s", (address, expected) => {
  expect(onHostOf("https://example.com/git/team/shop.git", address)).toBe(expected);
});
