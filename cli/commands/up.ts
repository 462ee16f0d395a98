import type { Command } from "commander";
import { portNumber } from "../input.ts";
import { print } from "../output.ts";

export function addUp(program: Command): void {
  program
    .command("up")
    .description("run the factory on this machine")
    .option("--port <port>", "the panel's port (default: 8787)", portNumber)
    .option("--demo", "add a sample project that a scripted agent works on")
    .action(async ({ port, demo = false }: { port?: string; demo?: boolean }) => {
      const { up } = await import("../../main/up/up.ts");
      const { loadDotEnv, readSettings } = await import("../../main/settings.ts");
      loadDotEnv();
      await up(readSettings({ ...process.env, BEEVERFORGE_PORT: port ?? process.env.BEEVERFORGE_PORT }), {
        demo,
        onReady: (ready) =>
          print(ready, ({ signInUrl, home }) =>
            [
              `BeeverForge is ready. Its state is in ${home}. Ctrl-C stops it.`,
              ...(demo
                ? ["The demo's agent is a script, not a model. The gates, merges and releases are real."]
                : []),
              `Sign in: ${signInUrl}`,
            ].join("\n"),
          ),
      });
      process.exit(0);
    });
}
