import { join } from "node:path";
import { startSandbox } from "../../sandbox/server.ts";
import { layout } from "../layout.ts";
import { readSecret } from "../secrets.ts";
import { runService } from "../service.ts";

await runService("sandbox", async (settings) => {
  const sandbox = await startSandbox({
    host: settings.BEEVERFORGE_HOST,
    port: settings.BEEVERFORGE_PORT,
    token: settings.BEEVERFORGE_SANDBOX_TOKEN ?? readSecret(settings.secretsDir, "sandbox/token"),
    stateDir: join(settings.home, "sandbox"),
    defaultImage: settings.BEEVERFORGE_BOX_IMAGE ?? null,
    toolboxDir: settings.BEEVERFORGE_TOOLBOX_DIR ?? null,
    packageRoot: layout.packageRoot,
    processBoxes: settings.BEEVERFORGE_PROCESS_BOXES === "on",
    capacity: settings.BEEVERFORGE_SANDBOX_CAPACITY,
    keepBasesMs: settings.BEEVERFORGE_KEEP_IMAGES_DAYS * 86_400_000,
  });
  return () => sandbox.close();
});
