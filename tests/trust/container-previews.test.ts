import { execFileSync } from "node:child_process";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { cardPath, openPreview, sharedPanel, soon, textOf } from "../panel/panel.ts";
import { addShop, ask } from "../previews/shop.ts";
import { imageWithVite, viteCommand, viteFiles } from "../previews/vite.ts";
import { component, describeWith } from "../support/components.ts";
import { BY_A_STARTING_CONTAINER, clearDocker, dockerEnv } from "../support/containers.ts";
import { eventually } from "../support/waiting.ts";

describeWith(["chromium", "docker"], "a preview in a container", () => {
  const panel = sharedPanel({ env: dockerEnv() });
  const { factory } = panel;
  afterAll(() => clearDocker(factory));

  test("runs Vite with hot reloading and the project's service, with no network, credential or published port", async () => {
    panel.allow(/status of 503/);
    panel.allow(BY_A_STARTING_CONTAINER);
    const docker = (...args) => execFileSync("docker", args, { encoding: "utf8" });
    const image = imageWithVite(component("docker"), "local/vite:previews");
    onTestFinished(() => docker("rmi", "--force", image));
    await factory.act("credential.set", { name: "SHOP_KEY", value: "the-value-of-the-key" });
    const stock = "require('http').createServer((_, reply) => reply.end('3 caps')).listen(4000)";
    const shop = await addShop(factory, {
      preview: { command: viteCommand },
      manifest: { setup: ["true"] },
      files: viteFiles,
      settings: {
        box: "container",
        image,
        network: "none",
        command: "sed -i s/Closed/Hello/ greeting.ts",
        services: { stock: { image: component("docker"), port: 4000, args: ["node", "-e", stock] } },
        setupCredentials: ["SHOP_KEY"],
        gateCredentials: ["SHOP_KEY"],
      },
    });
    const card = await shop.card();
    const { id } = await card.waitsOn("merge");
    const tab = await openPreview(await panel.open(cardPath(shop, card)));
    const said = [];
    tab.on("console", (message) => said.push(message.text()));
    await textOf(tab.locator("h1")).toBe("Hello");
    await tab.reload();
    await soon(() => said).toContain("[vite] connected.");

    const get = (path) => tab.evaluate((url) => fetch(url).then((reply) => reply.text()), path);
    await tab.evaluate(() => Object.assign(window, { notReloaded: true }));
    await get("/edit");
    await soon(() => tab.locator("h1").evaluate((it) => getComputedStyle(it).color)).toBe("rgb(255, 0, 0)");
    expect(await tab.evaluate(() => window.notReloaded)).toBe(true);
    expect(await get("/service")).toBe("3 caps");
    expect(await get("/env")).toMatch(/^(?!.*the-value-of).*STOCK_PORT/);

    const running = () =>
      docker("ps", "--all", "--quiet", "--filter", `name=preview-${id}`).split("\n").filter(Boolean);
    const settings = JSON.parse(docker("inspect", ...running())).map(({ HostConfig }) => HostConfig);
    expect(settings.map(({ NetworkMode }) => NetworkMode.split(":")[0]).sort()).toEqual([
      "container",
      "container",
      "none",
    ]);
    expect(settings.flatMap(({ PortBindings }) => Object.keys(PortBindings ?? {}))).toEqual([]);
    expect((await ask(new URL(tab.url()).origin)).status).toBe(401);

    await tab.close();
    await card.answer("merge");
    await eventually(() => running().length === 0);
  });
});
