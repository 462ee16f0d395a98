import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { expect, onTestFinished, test } from "vitest";
import { providerSettings, withProviderDefaults } from "../../adapters/settings.ts";
import { settingOf } from "../../app/src/settings/project-fields.ts";
import { settingsOf, withSettings } from "../../cli/setting-options.ts";
import {
  defaultProjectSettings,
  fieldsOf,
  projectSettingsSchema,
} from "../../core/contracts/projects/project.ts";
import { textOf } from "../../core/contracts/projects/setting.ts";
import { settings } from "../../main/project-settings.ts";

test("docs/projects.md has the tables that `npm run docs:settings` writes", () => {
  const dir = mkdtempSync(join(tmpdir(), "beeverforge-docs-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const page = readFileSync("docs/projects.md", "utf8");
  const copy = join(dir, "projects.md");
  writeFileSync(copy, page.replace(/^\| `--.*\n/gm, ""));
  execFileSync(process.execPath, ["scripts/document-settings.mjs", copy]);
  expect(readFileSync(copy, "utf8")).toBe(page);
  expect(settings.filter(({ flag }) => !page.includes(`| \`--${flag}\` `))).toEqual([]);
});

test("every default is valid, and comes back from its field in the panel as it was", () => {
  const project = withProviderDefaults({ ...defaultProjectSettings, repo: "/shop" });
  expect(projectSettingsSchema.extend(fieldsOf(providerSettings)).parse(project)).toEqual(project);
  for (const setting of settings)
    expect(settingOf(setting, textOf(setting, project[setting.key])), setting.key).toEqual(
      project[setting.key],
    );
});

test.each([
  [["--model", "opus"], { model: "opus" }],
  [["--model", ""], { model: null }],
  [["--box", ""], { box: "" }],
  [["--memory-mb", "512"], { memoryMb: 512 }],
  [["--product-role", "on"], { productRole: true }],
  [["--ci-log-hosts", "a.test, b.test"], { ciLogHosts: ["a.test", "b.test"] }],
  [
    ["--role", "review:model=a", "--role", "plan:model=b"],
    { roles: { review: { model: "a" }, plan: { model: "b" } } },
  ],
  [["--service", "db:image=redis:7,port=6379"], { services: { db: { image: "redis:7", port: 6379 } } }],
  [
    [
      "--mcp-server",
      "a:url=http://a.test/?sets=x,y,roles=plan,review",
      "--mcp-server",
      "b:command=b -o x=1,y=2",
    ],
    {
      mcpServers: {
        a: { url: "http://a.test/?sets=x,y", roles: ["plan", "review"] },
        b: { command: "b -o x=1,y=2" },
      },
    },
  ],
  [["--mcp-server", ""], { mcpServers: {} }],
])("the flags %j are sent as %j", (args, sent) => {
  expect(settingsOf(withSettings(new Command()).parse(args, { from: "user" }).opts())).toEqual(sent);
});
