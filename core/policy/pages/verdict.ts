import { pictureLimits } from "../../contracts/boxes/pictures.ts";
import type { PageView, PageVisit, ScreenView } from "../../contracts/pages.ts";
import { pageStates } from "../../contracts/pages.ts";

/** One page on one screen. `before` is missing if the base's preview did not get to it. */
export interface Pair {
  before: PageVisit | undefined;
  after: PageVisit;
  difference: Pick<ScreenView, "changed" | "areas">;
}

interface Verdict {
  state: PageView["state"];
  note?: string;
}

const lacksPage = (visit: PageVisit | undefined): boolean => visit?.status === 404 || visit?.status === 410;
const statusOf = (visit: PageVisit | undefined): number => visit?.status ?? 0;

/** Leaves out what differs between two builds or two runs: hashes, positions in bundles, times and long numbers. */
const gistOfError = (error: string): string =>
  error
    .replace(/[.-](?=[a-z_-]*[A-Z\d])[\w-]{8,}(?=\.(m?js|css)\b)/g, "")
    .replace(/\?[tv]=\w+|(:\d+){2}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi, "")
    .replace(/\b(?=[a-f]*\d)[\da-f]{8,}\b|\d+(\.\d+)? ?ms\b|\d+\.\d+/gi, "#");

function newErrors({ before, after }: Pair): string[] {
  const known = new Set(before?.errors.map(gistOfError));
  return after.errors.filter((error) => !known.has(gistOfError(error)));
}

function verdictOf(pair: Pair, whyNoBase: string): Verdict {
  const { before, after, difference } = pair;
  const [was, is] = [statusOf(before), statusOf(after)];
  if ((is >= 500 && was < 500) || (is >= 400 && was > 0 && was < 400))
    return { state: "broken", note: `It now answers with status ${is}.` };
  if (is >= 400) {
    const note = `It answers with status ${is}${was === is ? ", as it did before" : ""}.`;
    return { state: difference.changed ? "changed" : "failing", note };
  }
  if (!after.picture) return { state: "broken", note: `It has no picture, since ${after.reason}.` };
  if (lacksPage(before)) return { state: "new", note: `The base answers with status ${was} here.` };
  if (!before?.picture) {
    const why = before ? `on the base ${before.reason}` : whyNoBase;
    return { state: "uncompared", note: `There is no picture from before, since ${why}.` };
  }
  if (was >= 400) return { state: "changed", note: `It answered with status ${was} before.` };
  // An app that is drawn by its scripts still answers 200 when they fail.
  if (before.picture.text && !after.picture.text && newErrors(pair).length > 0)
    return { state: "broken", note: "It has lost all its text, and has a new error." };
  if (difference.changed) return { state: "changed" };
  if (before.picture.text === after.picture.text) return { state: "unchanged" };
  return { state: "changed", note: "Its text has changed where a picture does not show it." };
}

function screenView({ before, after, difference }: Pair): ScreenView {
  const kept = ({ picture }: PageVisit) =>
    picture && { file: picture.file, width: picture.width, height: picture.height };
  const isShown = before && (!lacksPage(before) || lacksPage(after));
  return {
    screen: after.screen,
    before: isShown ? kept(before) : null,
    after: kept(after),
    ...(isShown ? difference : { changed: false, areas: [] }),
  };
}

/** Judges one page from its pairs. `fault` is set if it holds an automatic merge. */
export function judgePage(
  path: string,
  pairs: Pair[],
  whyNoBase: string,
): { page: PageView; fault: string | null } {
  const verdicts = pairs.map((pair) => verdictOf(pair, whyNoBase));
  const state = pageStates.find((it) => verdicts.some((verdict) => verdict.state === it)) ?? "unchanged";
  const pictures = pairs.flatMap(({ before, after }) => [before?.picture, after.picture]);
  const notes = [
    ...verdicts.map(({ note }) => note),
    pictures.some((it) => it?.moving) && "It never stood still, so some differences may be chance.",
    pictures.some((it) => it?.cut) &&
      `It goes on below its picture, which holds at most ${pictureLimits.height} pixels and ${pictureLimits.bytes / 2 ** 20} MB.`,
  ].filter((note) => typeof note === "string");

  const errors = pairs.flatMap(newErrors);
  const distinct = [...new Map(errors.map((error) => [gistOfError(error), error])).values()];
  const broken = verdicts.find((verdict) => verdict.state === "broken")?.note;
  return {
    page: { path, state, notes: [...new Set(notes)], errors: distinct, screens: pairs.map(screenView) },
    fault: broken ? broken.replace(/^It/, () => path).slice(0, -1) : null,
  };
}
