// Writes the tables of project settings into the page that it is given, between the page's two marks.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { outputFiles } = await build({
  stdin: {
    contents: 'export * from "./core/contracts/projects/setting.ts"; export * from "./adapters/settings.ts";',
    resolveDir: ".",
  },
  bundle: true,
  format: "esm",
  write: false,
});
const { settings, defaultText } = await import(
  `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
);

function row(setting) {
  const { flag, key, help, example, docs } = setting;
  const meaning = `${docs ? `[${help}](${docs})` : help}${example ? `, as in \`${example.cli}\`` : ""}`;
  return `| \`--${flag}\` | \`${key}\` | ${defaultText(setting) || "none"} | ${meaning} |`;
}

const tables = [...new Set(settings.map(({ group }) => group))].map((group) =>
  [
    `### ${group}\n`,
    "| Flag | API field | Default | Meaning |\n| --- | --- | --- | --- |",
    ...settings.filter((setting) => setting.group === group).map(row),
  ].join("\n"),
);

const page = process.argv[2];
const marked = /(<!-- Written by npm run docs:settings -->).*(<!-- End of the settings -->)/s;
const text = readFileSync(page, "utf8").replace(marked, (_, start, end) =>
  [start, ...tables, end].join("\n\n"),
);
writeFileSync(
  page,
  execFileSync("node_modules/.bin/biome", ["format", "--stdin-file-path=page.md"], { input: text }),
);
