import { run } from "@ai-hero/sandcastle";
import { noSandbox } from "@ai-hero/sandcastle/sandboxes/no-sandbox";

process.on("message", async (command) => {
  const agent = {
    name: "instant",
    env: {},
    captureSessions: false,
    buildPrintCommand: () => ({ command }),
    parseStreamLine: () => [],
  };
  await run({ agent, sandbox: noSandbox(), prompt: "Say hello", branchStrategy: { type: "merge-to-head" } });
  process.send("merged");
});
process.send("ready");
