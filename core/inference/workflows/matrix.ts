import { type Context, Unknown, type Value } from "./expressions.ts";

const MOST_LEGS = 256;

/** Legs that try something other than the project's everyday build. */
export const UNUSUAL =
  /nightly|beta|alpha|canary|experimental|\brc\b|-dev\b|\bea\b|\bhead\b|\bnext\b|\btip\b|lowest|oldest|\bold\b|minim|\bmin\b|msrv|legacy|compat|pypy|jruby|truffle|graal|musl|arm|aarch|i[36]86|s390|ppc|powerpc|riscv|wasm|wasi|android|cross|miri|saniti[sz]|[atm]san\b|valgrind|\d\.\d+t\b/i;

/** A leg that runs one share of the tests must not pass for all of them. */
const SHARE = /shard|partition|split|chunk|ci[-_]node|^group$/i;

const isRecord = (value: Value | undefined): value is Context =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Unknown);
const recordsOf = (value: Value | undefined): Context[] =>
  Array.isArray(value) ? value.filter(isRecord) : [];
const same = (a: Value | undefined, b: Value | undefined): boolean => JSON.stringify(a) === JSON.stringify(b);

/** The combinations of a matrix, by GitHub's rules for `include` and `exclude`. */
export function legsOf(matrix: Value): Context[] {
  if (!isRecord(matrix)) return [matrix instanceof Unknown ? { "*": new Unknown("matrix") } : {}];
  const { include, exclude, ...axes } = matrix;
  let legs: Context[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [key, values] of Object.entries(axes))
    legs = legs
      .flatMap((leg) =>
        [values]
          .flat()
          .slice(0, MOST_LEGS)
          .map((value) => ({ ...leg, [key]: value })),
      )
      .slice(0, MOST_LEGS);
  const agrees = (leg: Context, other: Context, keys: string[]): boolean =>
    keys.every((key) => same(leg[key], other[key]));
  legs = legs.filter((leg) => !recordsOf(exclude).some((it) => agrees(leg, it, Object.keys(it))));
  const added = recordsOf(include).filter((extra) => {
    const fixed = Object.keys(extra).filter((key) => key in axes);
    return (
      legs.filter((leg) => agrees(leg, extra, fixed)).map((leg) => Object.assign(leg, extra)).length === 0
    );
  });
  const all = [...legs, ...added].slice(0, MOST_LEGS);
  return all.length > 0 ? all : [include instanceof Unknown ? { "*": new Unknown("matrix") } : {}];
}

const oddities = (leg: Context): number =>
  Object.entries(leg).filter(([key, value]) => UNUSUAL.test(value === true ? key : JSON.stringify(value)))
    .length;

/** One leg often has a flag such as `lint: true`, and runs more checks than the others. */
const extraChecks = (leg: Context): number =>
  Object.entries(leg).filter(
    ([key, value]) => /lint|analy|check|format|style/i.test(key) && (value === true || value === key),
  ).length;

/** The versions in a leg. Node's odd releases are short-lived, and those after 24 come without Corepack and Yarn. */
const versionsOf = (leg: Context): string =>
  Object.entries(leg)
    .filter(([key, value]) => /^(?:v?\d+(?:\.[\dx]+)*|latest)$/.test(String(value)) && !SHARE.test(key))
    .filter(([key, value]) => !/node/i.test(key) || /^v?(?:1?[02468]|2[024])\b/.test(String(value)))
    .map(([, value]) => value)
    .join(" ");

/** Each value of such an axis is other work, and not the same work in another way. */
const DIVIDES =
  /^(?:package|pkg|workspace|project|module|service|app|component|crate|(?:working[-_])?dir(?:ectory)?|folder|path|task|script|command|cmd|run|check|(?:test[-_]?)?suite)(?:s|[-_](?:name|file|path|dir))?$/i;

const shareOf = (leg: Context): string =>
  Object.entries(leg)
    .flatMap(([key, value]) =>
      DIVIDES.test(key) && !(value instanceof Unknown)
        ? Object.values(isRecord(value) ? value : [value])
        : [],
    )
    .join(" ");

/** The best leg for each share of the work, such as each package. Most matrices have one share, without a name. */
export function bestLegs(legs: Context[]): { share: string; leg: Context }[] {
  const shares = legs.map(shareOf);
  return [...new Set(shares)].flatMap((share) => {
    const leg = bestLeg(legs.filter((_, index) => shares[index] === share));
    return leg ? { share, leg } : [];
  });
}

/** The most ordinary leg: nothing experimental, the most checks, the newest versions, and otherwise the first. */
function bestLeg(legs: Context[]): Context | undefined {
  const [best] = legs.toSorted(
    (a, b) =>
      oddities(a) - oddities(b) ||
      extraChecks(b) - extraChecks(a) ||
      versionsOf(b).localeCompare(versionsOf(a), "en", { numeric: true }),
  );
  const shares = Object.keys(best ?? {}).filter((key) => SHARE.test(key) && /^\d/.test(String(best?.[key])));
  return best && { ...best, ...Object.fromEntries(shares.map((key) => [key, new Unknown(`matrix.${key}`)])) };
}
