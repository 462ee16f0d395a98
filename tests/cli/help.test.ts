import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { table } from "../../cli/output.ts";
import { createProgram } from "../../cli/program.ts";
import { forStream, paint, shortened } from "../../cli/style.ts";
import { CLI } from "../support/cli.ts";

const everyCommand = (command) => [command, ...command.commands.flatMap(everyCommand)];

function examplesIn(command) {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return [...help.matchAll(/^ {2}beeverforge (.*)/gm)].map(([, line]) => line.replace(/ < .*/, ""));
}

test("every command's help has an example, and every example is taken as it is written", async () => {
  const commands = everyCommand(createProgram());
  expect(commands.filter((command) => examplesIn(command).length === 0).map((it) => it.name())).toEqual([]);
  for (const example of new Set(commands.flatMap(examplesIn))) {
    const args = execFileSync("sh", ["-c", `printf '%s\\n' ${example}`], { encoding: "utf8" }).split("\n");
    const program = createProgram();
    let calls = 0;
    for (const command of everyCommand(program))
      if (command.commands.length === 0) command.action(() => void calls++);
    await program.parseAsync(args.slice(0, -1), { from: "user" });
    expect(calls, example).toBe(1);
  }
});

test("--help loads no package but Commander", () => {
  function packagesOf(file) {
    const imports = [...readFileSync(file, "utf8").matchAll(/^(?:import|import .* from|} from) "(.*)";$/gm)];
    return imports.flatMap(([, name]) =>
      name.startsWith(".") ? packagesOf(join(dirname(file), name)) : name,
    );
  }
  expect(new Set(packagesOf(CLI).filter((name) => !name.startsWith("node:")))).toEqual(
    new Set(["commander"]),
  );
});

test("a table lines up wide, styled and hostile cells, and a cut never splits a character", () => {
  const rows = [
    ["帽子", "a"],
    [paint("red", "cap"), "b"],
    ["\x1b[2Jx\r\ny", "c"],
  ];
  expect(forStream({ isTTY: false }, table(rows))).toBe("帽子  a\ncap   b\nx y   c");
  expect([shortened("👩‍👩‍👧👩‍👩‍👧👩‍👩‍👧", 4), shortened("abcd", 4)]).toEqual(["👩‍👩‍👧…", "abcd"]);
  expect(shortened("𠮷𠮷𠮷", 3)).toMatch(/^𠮷?…$/u);
  const cut = shortened(`a${paint("red", "bcdef\x1b[32m")}g`, 4);
  vi.stubEnv("NO_COLOR", "");
  vi.stubEnv("FORCE_COLOR", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(forStream({ isTTY: false }, cut)).toBe("a\x1b[31mbc…\x1b[39m");
});
