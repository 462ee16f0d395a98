import type { ActionName, InputOf, OutputOf } from "../main/client.ts";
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

/** Calls an action of the installation that this CLI is connected to. */
export async function call<N extends ActionName>(name: N, input: InputOf<N>): Promise<OutputOf<N>> {
  const [{ createClient }, { findConnection }] = await Promise.all([
    import("../main/client.ts"),
    import("../main/connection.ts"),
  ]);
  return createClient(findConnection(await settings()))(name, input);
}

/** Calls an action, and prints its result. */
export async function show<N extends ActionName>(
  name: N,
  input: InputOf<N>,
  render?: (output: OutputOf<N>) => string,
): Promise<void> {
  print(await call(name, input), render);
}
