import type { ArtifactRunView, LeftOut } from "../contracts/artifacts.ts";

/** `Links are not followed: a, b, and 3 more` */
export const leftOutLine = ({ why, count, paths }: LeftOut): string =>
  `${why}: ${paths.join(", ")}${count > paths.length ? `, and ${(count - paths.length).toLocaleString("en")} more` : ""}`;

export const WHY_WITHHELD = "The gate's box had credentials, so opening its files takes the role operator.";

/** What is said beside a file's size, if anything. */
export function fileNote({ url, redacted }: ArtifactRunView["files"][number], withheld: boolean): string {
  if (!url && !withheld) return "no longer kept";
  return redacted ? "secrets redacted" : "";
}
