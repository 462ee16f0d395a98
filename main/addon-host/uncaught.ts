import { AsyncLocalStorage } from "node:async_hooks";
import type { Warn } from "../log.ts";

const inAddon = new AsyncLocalStorage<true>();

/** Marks all that this sets off as an add-on's. The errors of sockets and files have no stack that would say so. */
export const asAddon = <T>(work: () => T): T => inAddon.run(true, work);

function markedMembers(provider: object): object {
  function get(_: object, name: string | symbol): unknown {
    const member = Reflect.get(provider, name);
    if (typeof member === "function")
      return (...given: unknown[]) => asAddon(() => member.apply(provider, given));
    // A forge keeps some of its methods here.
    return name === "site" && member ? markedMembers(member) : member;
  }
  // Not a proxy of the provider itself, which could not stand in for a frozen one.
  return new Proxy(Object.create(provider), { get });
}

/** The same provider, with its making and each of its methods marked. */
export function marked<F extends (context: never) => object | null>(make: F): F {
  return ((context: never) => {
    const provider = asAddon(() => make(context));
    return provider && markedMembers(provider);
  }) as F;
}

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
    if (inAddon.getStore() || places.some((url) => leadsInto(error, url)))
      return warn("An add-on left an error uncaught", error);
    console.error(error);
    process.exit(1);
  });
}
