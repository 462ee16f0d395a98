import { createHash } from "node:crypto";

export const LFS = "filter=lfs diff=lfs merge=lfs -text";

export const oidOf = (content) => createHash("sha256").update(content).digest("hex");

export const pointerOf = (content) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(content)}\nsize ${Buffer.byteLength(content)}`;

/** Commits files with the real git-lfs, which stores those that match `pattern`. */
export function commitInLfs(repo, pattern, files) {
  repo.git("lfs", "install", "--local", "--skip-repo");
  return repo.commit({
    ".gitattributes": `${repo.onDisk(".gitattributes") ?? ""}${pattern} ${LFS}\n`,
    ...files,
  });
}

/** Commits a submodule as a person who has not checked it out would have it. */
export function link(repo, path, url, commit, settings = {}) {
  for (const [key, value] of Object.entries({ path, url, ...settings }))
    repo.git("config", "-f", ".gitmodules", `submodule.${path}.${key}`, value);
  repo.git("update-index", "--add", "--cacheinfo", `160000,${commit},${path}`);
  repo.git("checkout-index", "--force", "--", path);
  return repo.commit({});
}
