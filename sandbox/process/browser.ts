import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { BoxRecord, Progress } from "../kind.ts";
import {
  type BrowserProcess,
  browserArguments,
  overPipeScript,
  withoutOwnSandbox,
} from "../pictures/browser.ts";
import { linkInto } from "../toolbox/contents.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { hostPlatform } from "../toolbox/tools.ts";
import { sendKill } from "./descendants.ts";
import { layout } from "./layout.ts";

const macApplications = ["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"];
const programNames = ["chromium", "chromium-browser", "google-chrome", "microsoft-edge"];

function installedBrowser(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return [
    ...macApplications.map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
    ...programNames.flatMap((name) => folders.map((folder) => join(folder, name))),
  ].find(existsSync);
}

/** The toolbox's browser, or else one that is installed on the machine. */
async function findBrowser(toolbox: Toolbox, folder: string, progress: Progress): Promise<string> {
  try {
    const contents = await toolbox.find("chromium", hostPlatform(), progress);
    linkInto(folder, contents);
    // An application on a Mac does not start through a link.
    return contents.parts.chromium ?? join(folder, "chromium");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const installed = installedBrowser();
    if (installed) return installed;
    const remedy = `Install Chrome or Chromium on the sandbox's machine. ${error.remedy}`;
    throw new Refusal(error.code, error.message, remedy);
  }
}

/** Starts a browser on this machine. It has the box's TMPDIR, and so ends with the box's other processes. */
export async function openBrowser(
  toolbox: Toolbox,
  box: BoxRecord,
  progress: Progress,
): Promise<BrowserProcess> {
  const { root, tmp } = layout(box);
  const home = mkdtempSync(join(root, "browser-"));
  const program = await findBrowser(toolbox, home, progress);
  const args = [
    ...(process.platform === "linux" ? withoutOwnSandbox : []),
    ...browserArguments(join(home, "profile")),
  ];
  const child = spawn("/bin/sh", ["-c", overPipeScript, "sh", program, ...args], {
    cwd: home,
    env: { PATH: "/usr/local/bin:/usr/bin:/bin", HOME: home, TMPDIR: tmp },
    detached: true,
  });
  let said = "";
  child.stderr.on("data", (chunk) => {
    said = (said + chunk).slice(-1000);
  });
  await once(child, "spawn");
  return {
    input: child.stdin,
    output: child.stdout,
    said: () => said.trim(),
    async close() {
      if (child.pid && child.exitCode === null && child.signalCode === null) sendKill(-child.pid);
    },
  };
}
