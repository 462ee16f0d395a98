import type { ActionName, InputOf, OutputOf } from "../main/client.ts";
import type { Connection } from "../main/connection.ts";
import type { Settings } from "../main/settings.ts";
import { print } from "./output.ts";

// Loaded on first use, so that --help and mistakes are answered at once.

/** Only our own: a client may run in any project's folder, whose `.env` has its own DATABASE_URL. */
export async function settings(overrides: NodeJS.ProcessEnv = {}): Promise<Settings> {
  const { loadDotEnv, readSettings } = await import("../main/settings.ts");
  loadDotEnv();
  const own = Object.entries(process.env).filter(([name]) => name.startsWith("BEEVERFORGE_"));
  return readSettings({ ...Object.fromEntries(own), ...overrides });
}

async function connect(): Promise<[typeof import("../main/client.ts"), Connection]> {
  const [client, { findConnection }] = await Promise.all([
    import("../main/client.ts"),
    import("../main/connection.ts"),
  ]);
  return [client, findConnection(await settings())];
}

/** Calls an action of the installation that this CLI is connected to. */
export async function call<N extends ActionName>(name: N, input: InputOf<N>): Promise<OutputOf<N>> {
  const [{ createClient }, connection] = await connect();
  return createClient(connection)(name, input);
}

/** Streams one of its files. */
export async function download(path: string): Promise<AsyncIterable<Uint8Array>> {
  const [{ downloadFile }, connection] = await connect();
  return downloadFile(connection, path);
}

/** Calls an action, and prints its result. */
export async function show<N extends ActionName>(
  name: N,
  input: InputOf<N>,
  render?: (output: OutputOf<N>) => string,
): Promise<void> {
  print(await call(name, input), render);
}
