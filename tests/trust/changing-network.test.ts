import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { photographing } from "../pictures/browsers.ts";
import { serverSuite } from "../sandbox/servers.ts";
import { scratchFolder } from "../support/boxes.ts";
import { describeWith } from "../support/components.ts";
import { eventually } from "../support/waiting.ts";

/** Its page makes more requests than a browser has connections. On the first visit, their answers are slow. */
const holdingServer = (sign) => `let visits = 0;
require("http").createServer(({ url }, reply) => {
  if (url === "/tea") {
    visits++;
    const script = "<script>for (let n = 0; n < 12; n++) fetch('/' + n)</script>";
    return reply.writeHead(200, { "content-type": "text/html" }).end("Tea" + script);
  }
  if (visits !== 1) return reply.end();
  require("fs").writeFileSync(${JSON.stringify(sign)}, "");
  setTimeout(() => reply.end(), 5000);
}).listen(process.env.PORT);`;

describeWith(["namespace"], "the browser of a process box", () => {
  const suite = serverSuite("process");

  test("does not blame a page for requests that a new address of the machine broke off", async () => {
    const folder = scratchFolder();
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const sign = join(folder, "waiting");
    const site = await photographing(suite, { "server.cjs": holdingServer(sign) });
    const picture = site.picture("/tea");
    await eventually(() => existsSync(sign));
    const address = (verb) => execFileSync("ip", ["address", verb, "192.0.2.77/32", "dev", "docker0"]);
    address("add");
    onTestFinished(() => address("del"));
    expect(await picture).toMatchObject({ end: "taken", errors: [] });
  });
});
