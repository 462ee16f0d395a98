import { found, invalid, record } from "./common.ts";
import { shaped } from "./description.ts";
import { canWrite, userView } from "./people.ts";

/** The description does not have it, but GitHub's refusal names it. */
const BODY_CHARACTERS = 125_000;

const published = (repo, tag) => repo.releases.find(({ tag_name, draft }) => tag_name === tag && !draft);

const releaseView = (repo, { author, ...release }) =>
  shaped("release", {
    ...release,
    author: userView(author),
    html_url: `${repo.web}/releases/tag/${release.draft ? `untagged-${release.id}` : release.tag_name}`,
  });

/** A tag may have any number of drafts beside its one published release. Publishing makes a tag that is missing. */
export function createRelease(repo, given, author) {
  const { make_latest = "true", ...fields } = given;
  const release = record({
    name: null,
    body: null,
    draft: false,
    prerelease: false,
    target_commitish: "main",
    ...fields,
    author,
  });
  const { tag_name: tag, body, draft, prerelease, target_commitish: target } = release;
  if (make_latest === "legacy") throw new Error("the fake does not implement make_latest: legacy");
  if ([...(body ?? "")].length > BODY_CHARACTERS) {
    const message = `body is too long (maximum is ${BODY_CHARACTERS} characters)`;
    throw invalid("Release", { code: "custom", field: "body", message });
  }
  if (!draft && published(repo, tag)) throw invalid("Release", { code: "already_exists", field: "tag_name" });
  if (!draft && !repo.bare.resolve(`refs/tags/${tag}`)) repo.bare.git("tag", tag, target);
  repo.releases.unshift(release);
  if (!draft && !prerelease && make_latest === "true") repo.latestRelease = tag;
  return release;
}

export const releaseRoutes = {
  "repos/list-releases": {
    needs: "contents=read",
    answer: ({ repo, login, page }) =>
      page(repo.releases.filter(({ draft }) => !draft || canWrite(login))).map((it) => releaseView(repo, it)),
  },
  "repos/get-release-by-tag": {
    needs: "contents=read",
    answer: ({ repo, params }) => releaseView(repo, found(published(repo, params.tag))),
  },
  "repos/create-release": {
    needs: "contents=write",
    forWriters: true,
    status: 201,
    answer: ({ repo, body, login }) => releaseView(repo, createRelease(repo, body, login)),
  },
};
