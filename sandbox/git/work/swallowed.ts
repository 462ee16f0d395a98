import { posix } from "node:path";
import { asNames, type Change, namesIn, placeOf, word } from "./entries.ts";
import type { Preparation } from "./preparation.ts";
import type { Listing } from "./snapshot.ts";
import type { View } from "./view.ts";

// Swallowed source is a new file that `.gitignore` catches by accident, as `lib/` catches `src/lib/price.js`. Most
// ignored files are build output, so a file is reported only if it has some sign of being source.

const MOST_CANDIDATES = 100;

const code =
  /(?<!\.d|\.min)\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|scala|swift|cs|php|c|cc|cpp|h|hpp|exs?|dart|lua|sh|sql|s?css|html)$/;
const asset = /\.(?:json|ya?ml|toml|csv|xml|txt|md|proto|graphql|svg|png|jpe?g|webp|ico|woff2?)$/;
/** Nobody ignores these on purpose. `.env*` catches `.env.example`, and `*.sql` a migration. */
const meantToBeShared = /\.(?:example|sample|template)(?:\.\w+)?$|(?:^|\/)migrations?\/.*\.sql$/;
const neverSource =
  /(?:^|\/)(?:\.[^/]+|node_modules|vendor|v?env|site-packages|__pycache__|dist|htmlcov|te?mp|gen|[^/]*generated[^/]*)\//i;
const usualOutput = /(?:^|\/)(?:_?build|out|output|target|bin|obj|coverage|public|_?site|[^/]*reports?)\/$/i;
const amongSources = /(?:^|\/)(?:src|lib|app|pkg|internal)\/./;
const packageManifest =
  /^(?:package\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.gradle.*|composer\.json|Makefile|CMakeLists\.txt)$/;
const generated = /generated|do not (?:edit|modify)|not be edited|sourceMappingURL/i;

const mayBeSource = (path: string): boolean => [code, asset, meantToBeShared].some((kind) => kind.test(path));
const stemOf = (path: string): string => posix.basename(path).split(".")[0] ?? "";

function grouped(paths: string[], keyOf: (path: string) => string): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const group = groups.get(keyOf(path)) ?? [];
    groups.set(keyOf(path), group);
    group.push(path);
  }
  return groups;
}

/** `changes` are the rest of the work. */
export async function findSwallowed(
  view: View,
  { ignored, index }: Listing,
  preparation: Preparation,
  changes: Change[],
): Promise<string[]> {
  const installed = new Set(preparation.ignored);
  const fresh = ignored.filter(
    (path) =>
      (path.endsWith("/") || mayBeSource(path)) && !neverSource.test(path) && !placeOf(path, installed),
  );
  if (fresh.length === 0) return [];

  const changed = new Set(changes.map(({ path }) => path));
  const tracked = [...new Set([...index.map(({ path }) => path), ...changed])];
  const inFolder = grouped(tracked, posix.dirname);
  const besideOf = (place: string): string[] => inFolder.get(posix.dirname(place)) ?? [];
  /** Builds often write beside a package's manifest, and seldom among its sources. */
  const isAtATop = (place: string): boolean =>
    posix.dirname(place) === "." ||
    besideOf(place).some((path) => packageManifest.test(posix.basename(path)));
  const places = fresh
    .slice(0, MOST_CANDIDATES)
    .filter((place) => !usualOutput.test(place) || (amongSources.test(place) && !isAtATop(place)));
  if (places.length === 0) return [];

  const { files } = await view.ask({
    files: `git --literal-pathspecs ls-files -z --others --ignored --exclude-per-directory=.gitignore -- ${places.map(word).join(" ")}`,
  });
  const candidates = namesIn(files)
    .filter((path) => mayBeSource(path) && !neverSource.test(path) && !changed.has(path))
    .slice(0, MOST_CANDIDATES);
  if (candidates.length === 0) return [];
  const [rules = "", ...ends] = await view.each(
    [
      "git check-ignore -z -v --stdin || :",
      ...candidates.map(
        (path) => `{ head -c 500 ${word(`./${path}`)}; tail -c 200 ${word(`./${path}`)}; } 2>/dev/null || :`,
      ),
    ],
    asNames(candidates),
  );
  const byName = new Set(
    [...rules.matchAll(/[^\0]*\0\d*\0([^\0]*)\0([^\0]*)\0/g)].flatMap(([, rule = "", path = ""]) =>
      // A rule is deliberate if it has the file's name, its extension, such as `*.css`, or a folder's whole path.
      code.test(rule) || /[^*]\/[^*]/.test(rule) ? [path] : [],
    ),
  );
  const written = changes.filter(({ path }) => code.test(path)).map(({ to }) => to.id);
  const sources = [...(await view.texts(written)).values()];
  const byStem = grouped(
    tracked.filter((path) => code.test(path)),
    stemOf,
  );

  return candidates.filter((path, at) => {
    if (meantToBeShared.test(path)) return true;
    // Code also mentions the files that it writes, so a mention counts only for a file among the sources.
    if (!code.test(path)) {
      const naming = sources
        .flatMap((text) => text.split("\n"))
        .filter((line) => line.includes(posix.basename(path)));
      return naming.some((line) => amongSources.test(path) || /\b(?:import|require|include)/.test(line));
    }
    if (byName.has(path) || generated.test(ends[at] ?? "")) return false;
    const place = placeOf(path, new Set(places)) ?? path;
    const [stem, extension] = [stemOf(path), posix.extname(path)];
    const namesakes = byStem.get(stem) ?? [];
    if (!isAtATop(place)) {
      const isCompiled = namesakes.some((other) => posix.extname(other) !== extension);
      return !isCompiled && besideOf(place).some((other) => posix.extname(other) === extension);
    }
    if (namesakes.length > 0) return false;
    const folder = posix.basename(posix.dirname(path));
    const isImported = sources.some(
      (text) => text.includes(`${folder}/${stem}`) || text.includes(`${folder}.${stem}`),
    );
    return isImported || changes.length === 0;
  });
}
