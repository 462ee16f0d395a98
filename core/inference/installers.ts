import type { DraftLine } from "../contracts/projects/onboarding.ts";
import type { ImageQuestion } from "./image.ts";
import { line } from "./stack.ts";
import { programsIn } from "./toolchains.ts";

// Package managers that a language's image lacks. A box's user cannot write to the system, but ~/.local/bin is on PATH.

const PYTHON_MANAGERS = ["poetry", "pdm", "pipenv", "hatch"];
export const INSTALLABLE = ["pnpm", "yarn", "bun", "deno", "uv", ...PYTHON_MANAGERS];

/** The version in `"packageManager": "pnpm@9.1.0+sha512…"`. */
const declared = (name: string, texts: Map<string, string>): string | undefined =>
  new RegExp(`"packageManager"\\s*:\\s*"${name}@(\\d[\\w.-]*)`).exec(texts.get("package.json") ?? "")?.[1];

/** Each pnpm insists on its own format of the lock file. */
function pnpmVersion(texts: Map<string, string>): string {
  const format = /^lockfileVersion: ['"]?(\d+)/.exec(texts.get("pnpm-lock.yaml") ?? "")?.[1];
  return declared("pnpm", texts) ?? (format === "5" ? "7" : format === "6" ? "8" : "10");
}

/** Yarn 1 hands over to a later Yarn only if that is committed. */
export const needsCorepack = (texts: Map<string, string>): boolean =>
  !(declared("yarn", texts) ?? "1.").startsWith("1.") && !/^yarnPath:/m.test(texts.get(".yarnrc.yml") ?? "");

export const isInstallerFile = (path: string): boolean =>
  /^(package\.json|pnpm-lock\.yaml|\.yarnrc\.yml)$/.test(path);

/** With another prefix, npm would look there for the machine's settings, and lose its registry and certificates. */
export const NPM_IN_HOME = '--prefix ~/.local --globalconfig "$(npm config get globalconfig)"';

const withNpm = (name: string): string => `npm install --global ${NPM_IN_HOME} ${name}`;

/**
 * Setup lines for the programs that these commands call and do not install. Each line does nothing where its
 * program is there already, so the draft works in whichever image the project ends up with.
 */
export function installers({ commands, texts, ci }: ImageQuestion, inDefaultImage: boolean): DraftLine[] {
  const programs = programsIn(commands);
  const inCi = (name: string): string | undefined =>
    ci?.versions.find(({ tool, version }) => tool === name && /^\d[\w.]*$/.test(version))?.version;
  const text = commands.join("\n");
  const withPython = (name: string): string =>
    inDefaultImage ? `uv tool install ${name}` : `python3 -m pip install --user ${name}`;
  const yarn = needsCorepack(texts) ? `@yarnpkg/cli-dist@${declared("yarn", texts)}` : "yarn@1";
  const ways: Record<string, string> = {
    ...(!inDefaultImage && {
      pnpm: withNpm(`pnpm@${inCi("pnpm") ?? pnpmVersion(texts)}`),
      yarn: withNpm(yarn),
      uv: withPython("uv"),
    }),
    bun: withNpm(`bun@${inCi("bun") ?? declared("bun", texts) ?? "1"}`),
    deno: withNpm("deno"),
    ...Object.fromEntries(PYTHON_MANAGERS.map((name) => [name, withPython(name)])),
  };
  const isWanted = (name: string): boolean =>
    (programs.has(name) || programs.has(`${name}x`)) &&
    !new RegExp(`\\b(npm i|(npm|pip3?|pipx|uv tool) install)\\b[^\\n;&|]* ["']?${name}\\b`).test(text);
  const lines = Object.entries(ways)
    .filter(([name]) => isWanted(name))
    .map(([name, how]) => line("setup", `command -v ${name} || ${how}`, `The box may lack ${name}.`));
  const components = Object.entries({ fmt: "rustfmt", clippy: "clippy" }).flatMap(([command, name]) =>
    new RegExp(`\\bcargo ${command}\\b`).test(text) && !text.includes("rustup component add")
      ? line(
          "setup",
          `cargo ${command} --version || rustup component add ${name}`,
          `Rust's image has no ${name}.`,
        )
      : [],
  );
  return [...lines, ...components];
}
