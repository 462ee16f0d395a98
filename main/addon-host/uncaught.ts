import type { Warn } from "../service.ts";

const leadsInto = (error: unknown, url: string): boolean =>
  error instanceof Error &&
  [url, decodeURIComponent(url.slice("file://".length))].some((place) => error.stack?.includes(place));

/**
 * An error that an add-on leaves uncaught is logged. One of the factory's own still ends the process.
 * `places` gains the URL of each add-on before that is loaded.
 */
export function outliveAddonFaults(places: readonly string[], warn: Warn): void {
  // A rejection often has no stack that says whose it is.
  process.on("unhandledRejection", (error) => warn("A rejection was not handled", error));
  process.on("uncaughtException", (error) => {
    if (places.some((url) => leadsInto(error, url))) return warn("An add-on left an error uncaught", error);
    console.error(error);
    process.exit(1);
  });
}
