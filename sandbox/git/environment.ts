export const gitIdentity = {
  GIT_AUTHOR_NAME: "BeeverForge",
  GIT_AUTHOR_EMAIL: "factory@beeverforge.invalid",
  GIT_COMMITTER_NAME: "BeeverForge",
  GIT_COMMITTER_EMAIL: "factory@beeverforge.invalid",
};

/** A box's ~/.gitconfig. As variables, this identity would override the one that a test gives its own repository. */
export const gitConfig = `[user]\n\tname = ${gitIdentity.GIT_AUTHOR_NAME}\n\temail = ${gitIdentity.GIT_AUTHOR_EMAIL}\n`;

/** With these variables, git reads no configuration from the machine, its user or a box's HOME. */
export const factoryGitEnvironment = {
  ...gitIdentity,
  HOME: "/nonexistent",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_DEFAULT_HASH: "sha1",
  // The commit cache reads its refs as files.
  GIT_DEFAULT_REF_FORMAT: "files",
};
