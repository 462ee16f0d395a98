// biome-ignore-all lint/suspicious/noTemplateCurlyInString: devcontainer.json has variables of this form
import { expect, test } from "vitest";
import { devcontainersIn, readDevcontainer } from "../../core/formats/devcontainer.ts";

const PATH = ".devcontainer/devcontainer.json";
const read = (file, path = PATH) =>
  readDevcontainer(path, typeof file === "string" ? file : JSON.stringify(file));

test("a devcontainer.json may have comments, trailing commas and a byte order mark", () => {
  const text = `\uFEFF// See https://containers.dev\r
{
  "image": "example.com/shop/dev:1", /* pinned */
  "containerEnv": { "URL": "http://localhost", "N": 1, "TZ": "\${localEnv:TZ:UTC}", "KEY": "\${localEnv:KEY}" },
  "features": { "ghcr.io/devcontainers/features/node:1": {}, "./local": {}, },
  "postCreateCommand": "npm ci", "mounts": [], "privileged": false, "forwardPorts": [3000],
}`;
  expect(read(text)).toEqual({
    source: { image: "example.com/shop/dev:1" },
    env: { URL: "http://localhost", N: "1", TZ: "UTC" },
    notApplied: ["features (node, local)", "postCreateCommand", "containerEnv (KEY)"],
  });
});

test.each([
  [PATH, { build: { dockerfile: "Dockerfile" } }, ".devcontainer/Dockerfile", ".devcontainer"],
  [PATH, { dockerFile: "../Dockerfile", context: ".." }, "Dockerfile", ""],
  [".devcontainer.json", { build: { dockerfile: "./ci/Dockerfile" } }, "ci/Dockerfile", ""],
  [
    ".devcontainer/api/devcontainer.json",
    { build: { dockerfile: "../Dockerfile", context: "${localWorkspaceFolder}/api" } },
    ".devcontainer/Dockerfile",
    "api",
  ],
])("the paths in %s start at its folder: %j", (path, file, dockerfile, context) => {
  expect(read(file, path).source).toEqual({ dockerfile, context, args: {}, target: null });
});

test("a build keeps its target and its plain arguments", () => {
  const args = { VARIANT: "22", USER: "${localEnv:USER}" };
  expect(read({ build: { dockerfile: "Dockerfile", target: "dev", args } })).toMatchObject({
    source: { args: { VARIANT: "22" }, target: "dev" },
    notApplied: ["build.args (USER)"],
  });
});

test.each([
  ['{\n  "image" "a"\n}', "not valid JSON at line 2"],
  ["", "not valid JSON"],
  ["[".repeat(100_000), "nested too deeply"],
  [{ name: "shop" }, "neither an image nor a Dockerfile"],
  [{ image: "node:${templateOption:variant}" }, "not a plain name"],
  [{ dockerComposeFile: "compose.yaml", service: "app" }, "Docker Compose"],
  [{ build: { dockerfile: "../../Dockerfile" } }, "not a path in the repository"],
  [{ build: { dockerfile: "Dockerfile", context: "/etc" } }, "not a path in the repository"],
])("a devcontainer.json that gives no image is refused with the cause (%#)", (file, cause) => {
  expect(() => read(file)).toThrow(cause);
});

test("the files are found in the specification's order", () => {
  const paths = [".devcontainer/a/devcontainer.json", ".devcontainer.json", PATH, "docs/devcontainer.json"];
  expect(devcontainersIn(paths)).toEqual([PATH, ".devcontainer.json", ".devcontainer/a/devcontainer.json"]);
});
