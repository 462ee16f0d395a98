const QUOTED_UNITS = 150;
const MOST = 10;

export const quotedLine = (text: string): string =>
  `"${text.length > QUOTED_UNITS ? `${text.slice(0, QUOTED_UNITS).toWellFormed()}…` : text}"`;

export function fewRemarks(remarks: string[]): string[] {
  const all = [...new Set(remarks)];
  return all.length > MOST
    ? [...all.slice(0, MOST), `${all.length - MOST} more things are passed over.`]
    : all;
}
