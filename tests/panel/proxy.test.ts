import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { reservePort } from "../../main/up/ports.ts";
import { addShop } from "../previews/shop.ts";
import { openBrowser } from "../support/browser.ts";
import { component, describeWith } from "../support/components.ts";
import { startFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";
import { cardPath, openPreview, PASSWORD, press, textOf } from "./panel.ts";

/** Chromium itself takes such a name for loopback. To the factory it is a name like any other. */
const NAME = "forge.localhost";

const PREVIEWS = "*.previews.localhost";

/** Runs the recipes from the docs, with only their names, ports and certificate replaced. */
async function startNginx({ dir, url }, port) {
  const certificate = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${NAME} -keyout key.pem -out fullchain.pem`;
  execFileSync("openssl", certificate.split(" "), { cwd: dir, stdio: "ignore" });
  const recipe = ["docs/nginx.conf", "docs/nginx-previews.conf"]
    .map((file) => readFileSync(file, "utf8"))
    .join("")
    .replace("*.previews.example", PREVIEWS)
    .replaceAll("/etc/ssl/previews", dir)
    .replaceAll("listen 443", `listen 127.0.0.1:${port}`)
    .replace("forge.example.com", NAME)
    .replaceAll("/etc/ssl/forge", dir)
    .replaceAll("http://127.0.0.1:8787", url);
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((it) => `${it}_temp_path ${it};`);
  const http = `access_log access.log; ${scratch.join(" ")}\n${recipe}`;
  writeFileSync(
    join(dir, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {} http { ${http} }`,
  );
  const nginx = spawn(component("nginx"), ["-p", dir, "-c", "nginx.conf", "-e", "stderr"], {
    stdio: "inherit",
  });
  onTestFinished(() => void nginx.kill());
  await eventually(() => {
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(() => socket.destroy());
  });
}

describeWith(["chromium", "nginx"], "behind nginx with TLS", () => {
  test("links, passwords, live changes and previews work at the public address", async () => {
    const port = await reservePort();
    const address = `https://${NAME}:${port}`;
    const factory = await startFactory({
      env: {
        BEEVERFORGE_PUBLIC_URL: address,
        BEEVERFORGE_PROXIES: "1",
        BEEVERFORGE_PREVIEW_URL: `https://${PREVIEWS}:${port}`,
      },
    });
    onTestFinished(factory.stop);
    await startNginx(factory, port);
    const browser = await openBrowser();
    onTestFinished(browser.close);

    const link = /Sign in: (\S+)/.exec(factory.output)[1];
    const page = await browser.visit(link, { ignoreHTTPSErrors: true });
    expect(page.url()).toBe(`${address}/`);
    await page.goto((await factory.act("invitation.create", { login: "remote", role: "admin" })).url);
    await page.getByLabel("New password").fill(PASSWORD);
    await press(page, "Join");
    await page.waitForURL("/");
    expect(await page.context().cookies()).toMatchObject([{ secure: true, httpOnly: true }]);

    await page.goto("/settings/people");
    // The first change could be found by the read that follows connecting. The second needs the stream.
    for (const login of ["first-change", "second-change"]) {
      await factory.act("person.set", { login, role: "viewer" });
      await textOf(page.locator("main")).toContain(login);
    }
    await press(page, "Signed in as remote");
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await page.getByLabel("Login").fill("remote");
    await page.getByLabel("Password").fill(PASSWORD);
    await press(page, "Sign in");
    await page.getByRole("button", { name: "Signed in as remote" }).waitFor();

    const shop = await addShop(factory);
    const card = await shop.card();
    await card.waitsOn("merge");
    await page.goto(cardPath(shop, card));
    const tab = await openPreview(page);
    await textOf(tab.locator("h1")).toBe("Hello");
    expect(await page.context().cookies(tab.url())).toMatchObject([
      { name: "__Host-beeverforge_preview", secure: true },
    ]);
    const greeting = () =>
      new Promise((resolve) => {
        new WebSocket(`wss://${location.host}/socket`).onmessage = ({ data }) => resolve(data);
      });
    expect(await tab.evaluate(greeting)).toBe("hi");

    const log = readFileSync(join(factory.dir, "access.log"), "utf8");
    expect(log).toContain("/auth/invitation/accept HTTP/2");
    expect(log).not.toContain("bf_");
    expect(browser.problems.filter((text) => !/status of (401|503)/.test(text))).toEqual([]);
  });
});
