import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The installed packages that Vite needs, itself included. */
function packagesOf(name, found = new Set()) {
  const manifest = join("node_modules", name, "package.json");
  if (found.has(name) || !existsSync(manifest)) return found;
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(manifest, "utf8"));
  found.add(name);
  for (const other of Object.keys({ ...dependencies, ...optionalDependencies })) packagesOf(other, found);
  return found;
}

/** Boxes have no registry here, so this makes an image with Vite at its root, where Node finds it. */
export function imageWithVite(base, tag) {
  const docker = (args, input) => execFileSync("docker", args, { input, encoding: "utf8" }).trim();
  const folders = [...packagesOf("vite")].map((name) => join("node_modules", name));
  const container = docker(["create", base]);
  docker(
    ["cp", "-", `${container}:/`],
    execFileSync("tar", ["-c", "--mode=a+rX", ...folders], { maxBuffer: 2 ** 30 }),
  );
  docker(["commit", container, tag]);
  docker(["rm", container]);
  return tag;
}

export const viteCommand = "node /node_modules/vite/bin/vite.js --port $PORT --strictPort";

/** Its `/edit` changes a source file, as an editor would, and `/service` reads from the project's service. */
export const viteFiles = {
  "index.html": '<link rel="icon" href="data:,"><h1></h1><script type="module" src="/main.ts"></script>\n',
  "main.ts": `import "./look.css";
import { greeting } from "./greeting.ts";
(document.querySelector("h1") as HTMLElement).textContent = greeting;
`,
  "greeting.ts": 'export const greeting: string = "Closed";\n',
  "look.css": "h1 { color: rgb(0, 0, 255) }\n",
  "vite.config.mjs": `import { writeFileSync } from "node:fs";
const text = (url) => fetch(url).then((reply) => reply.text(), () => "no way");
const configureServer = ({ middlewares }) => {
  middlewares.use("/edit", (_, response) => response.end(writeFileSync("look.css", "h1 { color: rgb(255, 0, 0) }")));
  middlewares.use("/service", async (_, response) => response.end(await text("http://stock:" + process.env.STOCK_PORT)));
  middlewares.use("/env", (_, response) => response.end(JSON.stringify(process.env)));
};
export default { plugins: [{ name: "shop", configureServer }] };
`,
};
