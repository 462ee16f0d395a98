/** An address that git reaches over the network, as opposed to a folder. */
export const isRemoteAddress = (repo: string): boolean =>
  !repo.startsWith("file:///") && /^(https?|ssh|git):\/\/\w|^[\w][\w.@-]*:[^:]/.test(repo);
