import { isPadded, raised, type Version } from "./version-form.ts";

const two = (value: number): string => String(value).padStart(2, "0");
const isWithin = (part: string | undefined, most: number): boolean =>
  part !== undefined && part.length <= 2 && Number(part) >= 1 && Number(part) <= most;

const COMPACT_DATE = /^(20\d\d)(0[1-9]|1[0-2])([0-3]\d)?/;

/** `2024.3` and `20240105` begin with a year. `24.3` may be any version, but `24.03` has a month. */
export const isCalendar = ({ numbers, parts: [first = "", second = ""] }: Version): boolean =>
  COMPACT_DATE.test(numbers) ||
  (/^20\d\d$/.test(first) && second !== "") ||
  (/^2\d$/.test(first) && /^0[1-9]$/.test(second));

/** A counter starts again each month and skips nothing, which tells it from the day of the month. */
function countsDays(versions: Version[]): boolean {
  const skips = ({ parts: [year, month, day] }: Version): boolean =>
    Number(day) >= 10 &&
    !versions.some(
      ({ parts }) => parts[0] === year && parts[1] === month && Number(parts[2]) === Number(day) - 1,
    );
  return (
    versions.every(({ parts }) => isWithin(parts[2], 31)) &&
    versions.some((version) => isPadded(version.parts[2] ?? "") || skips(version))
  );
}

/** The date with which the latest version begins, and today written in the same way. */
function datesOf(latest: Version, versions: Version[], now: Date): [written: string, today: string] {
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth() + 1, now.getUTCDate()];
  const compact = COMPACT_DATE.exec(latest.numbers)?.[0];
  if (compact) return [compact, `${year}${two(month)}${two(day)}`.slice(0, compact.length)];

  const written = (index: number, value: number): string =>
    versions.some(({ parts }) => parts[index]?.length === 1) ? String(value) : two(value);
  const hasMonths = versions.every(({ parts }) => isWithin(parts[1], 12));
  // In `2024.3.1` the 3 may count the year's releases, so only the year is sure.
  const isMonthly = hasMonths && versions.every(({ parts }) => parts[1]?.length === 2);
  const length = hasMonths && countsDays(versions) ? 3 : isMonthly ? 2 : 1;
  const today = [String(year).slice(-(latest.parts[0]?.length ?? 4)), written(1, month), written(2, day)];
  const separator = /\D/.exec(latest.numbers)?.[0] ?? ".";
  return [latest.parts.slice(0, length).join(separator), today.slice(0, length).join(separator)];
}

/**
 * The numbers of the next version, where the latest ones are dates. Null where they are not.
 *
 * @example
 * // On 2 March 2027: 2026.12.30 → 2027.03.02, 2027.03.02 → 2027.03.02.1, and 2027.02.4 → 2027.03.1
 */
export function nextByCalendar(latest: Version, recent: Version[], now: Date): string | null {
  // `24.10` is known by the `24.04` before it.
  const versions = recent.filter(({ parts }) => parts[0]?.length === latest.parts[0]?.length);
  if (!versions.some(isCalendar)) return null;
  const [written, today] = datesOf(latest, versions, now);
  const counters = latest.numbers.slice(written.length);
  if (today.localeCompare(written, "en", { numeric: true }) <= 0)
    return counters ? raised(latest.numbers) : `${written}.1`;

  const dateParts = written.split(/\D/).length;
  // A counter that other versions do without is only for a second release on one date.
  if (
    versions.some(
      ({ numbers, parts }) => parts.length === dateParts && numbers.search(/\D|$/) <= written.length,
    )
  )
    return today;
  const first = versions.some(({ parts }) => Number(parts.at(-1)) === 0) ? "0" : "1";
  // The year's first release is number 1, whatever the patches start from.
  const start = (index: number): string => (written.length <= 4 && index === 1 ? "1" : first);
  return (
    today +
    counters.replace(/\d+/g, (digits, index: number) =>
      start(index).padStart(isPadded(digits) || digits.length >= 4 ? digits.length : 1, "0"),
    )
  );
}
