import { existsSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { BoxRecord } from "../kind.ts";
import type { Marks } from "./descendants.ts";
import { foldersOf } from "./folders.ts";

/** Everything that a process box has on disk lies under `root`, or is linked from there. */
export function layout({ folder, spec }: BoxRecord) {
  const root = spec.place ? join(folder, "../../places", spec.place) : join(folder, "box");
  const { tmp, outer } = foldersOf(root);
  return {
    root,
    tree: join(outer, "workspace"),
    store: join(root, "store"),
    home: join(outer, "home"),
    tmp,
    toolbox: join(root, "toolbox"),
    runs: join(root, "runs"),
    mark: join(root, "mark"),
  };
}

function userVariables(): Record<string, string> {
  try {
    const { username } = userInfo();
    return { USER: username, LOGNAME: username };
  } catch {
    // The sandbox runs under a user id that has no name.
    return {};
  }
}

/** A box inherits only the variables that locate programs, and nothing else from the sandbox's environment. */
export function environment(box: BoxRecord): Record<string, string> {
  const { home, tmp, toolbox } = layout(box);
  // `npm start` puts the factory's own packages on PATH, where they would shadow a project's.
  const addedByNpm = /\/(node_modules\/\.bin|node-gyp-bin)\/?$/;
  const path = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((entry) => isAbsolute(entry) && !addedByNpm.test(entry));
  // With rustup, the cargo on PATH is a shim that looks for its toolchain under HOME.
  const rustup = process.env.RUSTUP_HOME || join(homedir(), ".rustup");
  return {
    PATH: [toolbox, ...path, join(home, ".local/bin")].join(delimiter),
    HOME: home,
    TMPDIR: tmp,
    LANG: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8",
    CI: "true",
    SHELL: existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh",
    ...userVariables(),
    ...(existsSync(rustup) && { RUSTUP_HOME: rustup }),
    ...box.spec.env,
  };
}

export function marks(box: BoxRecord): Marks {
  const { home, tmp, mark } = layout(box);
  return { variables: [`HOME=${home}`, `TMPDIR=${tmp}`], file: mark };
}
