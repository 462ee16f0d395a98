import { createEmulator } from "emulate";
import { record } from "./common.ts";
import { userView } from "./people.ts";

/**
 * A new private repository as emulate describes it. Its other routes differ from GitHub just where an adapter
 * could go wrong: its issues leave out pull requests, its label names are case-sensitive, and it has check
 * runs only for commits of its own making.
 */
export async function repositoryDocument(url, name) {
  const seed = {
    tokens: { owner: { login: "owner", scopes: ["repo"] } },
    github: { users: [{ login: "owner" }], repos: [{ owner: "owner", name, private: true }] },
  };
  const emulator = await createEmulator({ service: "github", hostname: "127.0.0.1", port: 0, seed });
  try {
    const own = `http://127.0.0.1:${new URL(emulator.url).port}`;
    const reply = await fetch(`${own}/repos/owner/${name}`, { headers: { authorization: "Bearer owner" } });
    const text = (await reply.text())
      .replaceAll(`${emulator.url}/repos`, `${url}/api/v3/repos`)
      .replaceAll(emulator.url, url);
    return { ...JSON.parse(text), ...record({ owner: userView("owner") }) };
  } finally {
    await emulator.close();
  }
}
