/** Makes a key by which the server tells a retry from a new request. `randomUUID` exists only on HTTPS and on loopback. */
export const randomKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");
