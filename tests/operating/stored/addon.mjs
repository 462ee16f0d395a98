// A channel and a notifier that write down what they are told. Without the file's folder, each delivery fails.

import { appendFile } from "node:fs/promises";
import { defineAddon, z } from "beeverforge/addon";

export default defineAddon({
  name: "diary",
  settings: z.object({ DIARY_FILE: z.string() }),
  register(registry, { settings }) {
    const write = (message) => appendFile(settings.DIARY_FILE, `${JSON.stringify(message)}\n`);
    registry
      .register("channel", "diary", () => ({
        ask: (ask) => write({ ask }),
        withdraw: (withdraw, answered) => write({ withdraw, answered }),
      }))
      .register("notifier", "diary", () => ({
        notify: (notify) => write({ notify }),
        report: (report) => write({ report }),
      }));
  },
});
