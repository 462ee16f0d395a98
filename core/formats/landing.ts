/** Where somebody goes after signing in: the path that they wanted, unless it could lead to another site. */
export function landingPath(wanted: string | null | undefined): string {
  // Browsers read a backslash as a slash, and drop tabs and line breaks.
  return wanted && /^\/(?!\/)[!-[\]-~]{0,2000}$/.test(wanted) ? wanted : "/";
}

export const signInPath = (wanted: string): string =>
  landingPath(wanted) === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(wanted)}`;
