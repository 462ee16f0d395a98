import { describe, expect, test } from "vitest";
import { sharedFactory } from "../support/factory.ts";

const url = "http://127.0.0.1:9/mcp";

describe("a project's MCP servers", () => {
  const factory = sharedFactory();

  test("bad ones are refused with what to do, and their secrets are stored nowhere", async () => {
    const { name } = await factory.project({ settings: { credentials: ["IN_BOX"] } });
    const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    for (const [mcpServers, told] of [
      [{ "My Docs": { url } }, "lower-case letters"],
      [{ docs: {} }, "either a command or a url"],
      [{ docs: { url, command: "docs" } }, "either a command or a url"],
      [{ docs: { url: "file:///docs" } }, "starts with http"],
      [{ docs: { url: `${url}?key=${token}` } }, "every viewer could read"],
      [{ docs: { command: `docs --key ${token}` } }, "every viewer could read"],
      [{ docs: { command: "docs", credential: "A" } }, "runs in the box"],
      [{ docs: { url, header: "X-Api-Key" } }, "Name the credential"],
      [{ docs: { url, credential: "A", header: "Host" } }, "needs that header"],
      [{ docs: { url, credential: "IN_BOX" } }, "stays out of boxes"],
      [{ docs: { url, roles: ["reviewer"] } }, "Choose size"],
    ])
      await expect(factory.act("project.set", { name, mcpServers })).rejects.toThrow(told);

    const forge = { forge: "gitea", repo: "http://127.0.0.1:9/team/shop" };
    await expect(
      factory.act("project.set", {
        name,
        ...forge,
        mcpServers: { docs: { url, credential: "GITEA_TOKEN" } },
      }),
    ).rejects.toThrow("and the credential of an MCP server");
    const flag = ["--mcp-server", `docs:url=${url}`];
    expect((await factory.cli(["project", "set", name, ...flag, ...flag])).stderr).toContain(
      "Two servers are named docs",
    );
    expect((await factory.act("project.list")).find((it) => it.name === name).mcpServers).toEqual({});
    const audit = JSON.stringify(await factory.act("audit.list"));
    expect(audit).toContain("key=***");
    expect(audit).not.toContain(token);
  });
});
