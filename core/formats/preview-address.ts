// Previews share one address with a star in it, such as https://*.previews.example. A preview's id takes the star's place.

const ID = /^[0-9a-f]{24}$/;

export const previewOrigin = (pattern: string, id: string): string =>
  new URL(pattern.replace("*", id)).origin;

/** The id in a request's Host header. Null if that is no name of previews, and empty if it is one that no preview has. */
export function previewIdIn(pattern: string, host: string | undefined): string | null {
  const domain = new URL(pattern.replace("*", "a")).hostname.slice(1);
  const name = URL.parse(`http://${host}`)?.hostname.replace(/\.$/, "") ?? "";
  if (!name.endsWith(domain)) return null;
  const label = name.slice(0, -domain.length);
  // The panel itself may be called forge.localhost.
  return ID.test(label) ? label : domain === ".localhost" ? null : "";
}

/** Where a link lets its holder in. */
export const ENTRY_PATH = "/.beeverforge/enter";

export const entryLink = (origin: string, token: string, path = "/"): string =>
  `${origin}${ENTRY_PATH}?${new URLSearchParams({ token, ...(path !== "/" && { path }) })}`;

export const NO_PREVIEW_ADDRESS = {
  message: "Previews have no address. They run the agent's code, so they cannot share the panel's.",
  remedy:
    "Point a wildcard name of another domain at the panel, and set BEEVERFORGE_PREVIEW_URL to it, like https://*.previews.example",
};
