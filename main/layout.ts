import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// The build puts all code directly in dist/, so these hold for whichever file this ends up in.
const dist = dirname(fileURLToPath(import.meta.url));

export const layout = {
  packageRoot: dirname(dist),
  migrations: join(dist, "migrations"),
  panel: join(dist, "panel"),
  demo: join(dist, "demo"),
  entry: (name: "addon" | "worker" | "sandbox" | "panel"): string => join(dist, `${name}.js`),
};
