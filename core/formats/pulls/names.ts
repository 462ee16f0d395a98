interface Named {
  number: number;
  url?: string | null;
}

/**
 * What a pull request is called on its own page. Its address says so, also after the project has moved to another forge.
 * Where it is a merge request, `#12` is an issue.
 */
export const pullWords = ({ number, url }: Named): { term: string; mark: string } =>
  /\/merge_requests\/\d+$/.test(url ?? "")
    ? { term: "Merge request", mark: `!${number}` }
    : { term: "Pull request", mark: `#${number}` };

/** `Pull request #12`, or `Merge request !12`. */
export function pullName(pull: Named): string {
  const { term, mark } = pullWords(pull);
  return `${term} ${mark}`;
}
