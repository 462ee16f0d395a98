/** The name under which a receipt is saved. A tag may hold slashes. */
export const receiptFileName = (project: string, of: { card: number } | { release: string }): string =>
  `${project}-${"card" in of ? `card-${of.card}` : of.release.replace(/[^\w.+@-]/g, "-")}.receipt.json`;

/** As much of a key's id as people are shown. */
export const shortKey = (keyId: string): string => keyId.slice(0, 16);
