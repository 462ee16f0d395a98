import { type ConnectOverCDPTransport, chromium } from "playwright-core";
import { takePicture, type Visit } from "./visit.ts";

/** On Chromium's pipe, each message is JSON followed by a zero byte. */
function overStandardStreams(): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = {
    send: (message) => void process.stdout.write(`${JSON.stringify(message)}\0`),
    close: () => process.exit(),
  };
  let begun = "";
  process.stdin.setEncoding("utf8").on("data", (text: string) => {
    const [first = "", ...others] = text.split("\0");
    begun += first;
    for (const next of others) {
      transport.onmessage?.(JSON.parse(begun));
      begun = next;
    }
  });
  return transport;
}

/** The program behind a `Camera`. It says once that it is ready, and then answers each visit with a picture. */
export async function photograph(): Promise<void> {
  process.once("disconnect", () => process.exit());
  const browser = await chromium.connectOverCDP(overStandardStreams(), { timeout: 0 });
  process.on("message", async (visit: Visit) => process.send?.(await takePicture(browser, visit)));
  process.send?.("ready");
}
