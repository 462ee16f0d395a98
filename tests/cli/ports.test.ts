import { expect, test } from "vitest";
import { checkFree, occupy, reservePort } from "../../main/up/ports.ts";

const host = "127.0.0.1";

test("a reserved port goes to nobody who asks for any port, before its server starts or after it ends", async () => {
  const reserved = [];
  for (let n = 0; n < 100; n++) reserved.push(await reservePort());
  // Each of half of them gets a server that starts and ends.
  await checkFree(reserved.slice(50).map((port) => ({ host, port })));

  // Linux chooses among some 7,000 ports, so by chance about 40 of these would be reserved ones.
  const given = [];
  for (let n = 0; n < 3000; n++) {
    const { server, port } = await occupy(host, 0);
    server.close();
    given.push(port);
  }
  expect(new Set(reserved).size).toBe(100);
  expect(given.filter((port) => reserved.includes(port))).toEqual([]);
});
