import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { strictShell } from "../../core/formats/strict-shell.ts";

function run(script) {
  const cwd = mkdtempSync(join(tmpdir(), "beeverforge-shell-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const [program, ...args] = strictShell(script, "exec 2>&1");
  const { status, stdout } = spawnSync(program, args, {
    cwd,
    encoding: "utf8",
    env: { PATH: process.env.PATH },
  });
  return { status, said: stdout };
}

/** Each is green with a command that passes in place of RUN, and red with one that fails. */
test.each([
  "RUN",
  "RUN 2>&1 | tee log",
  "true | RUN | cat",
  "set -o pipefail; RUN | tee log",
  "RUN && true\necho second line",
  "RUN && true; echo same line",
  "RUN && true # a comment\necho second line",
  "RUN &&\n  true\necho second line",
  "RUN \\\n  && true\necho second line",
  "false || RUN && true\necho second line",
  "RUN && cat <<END\ntext\nEND\necho after",
  "RUN <<END | cat && true\ntext\nEND\necho after",
  "! ! RUN\necho second line",
  "! { ! RUN; }\necho second line",
  "(RUN; true) && true",
  "(RUN; true) || exit 1",
  "((RUN); true) | cat",
  "{ RUN; true; } && true",
  "{ RUN; true; } 2>&1 | tee log",
  "for each in 1 2; do [ $each = 2 ] || RUN && true; done",
  "echo 1 | while read -r each; do RUN && true; done\necho after",
  "if true; then RUN && true; fi\necho after",
  "case a in a) RUN && true;; esac\necho after",
  "check() { RUN; true; }\ncheck && true",
  "function check {\n  RUN && true\n  true\n}\ncheck",
  'echo "$(RUN)"',
  "echo `RUN`",
  'test -z "$(RUN)"',
  "export SAID=$(RUN)\necho after",
  "SAID=$(RUN; true)",
  "SAID=$(echo $(RUN))",
  "for each in $(RUN); do true; done",
  "cat <<END\n$(RUN)\nEND",
  "diff <(RUN) /dev/null",
  "RUN &\ntrue &\nwait",
  "RUN & sleep 0.1; for each in 1 2; do /bin/true; done; wait",
  "{ RUN; true; } >log 2>&1 || { cat log; exit 1; }",
  "checks() { RUN; true; }\nchecks || exit 1",
  "true && { RUN; true; } || status=1\nexit $status",
  "checks() { RUN; cd . || return 1; true; }\nchecks || exit 1",
  "for each in 1 2; do [ $each = 2 ] || RUN; done || exit 1",
  "{ { RUN; true; } | cat; true; } || exit 1",
  'test -z "$(RUN)" || { echo unformatted; exit 1; }',
  'echo "Result: $(RUN | grep -E "pass|fail")"',
  "RUN & a=$!\ntrue & b=$!\nwait $a $b",
  "RUN & true & wait $(jobs -p)",
  "for try in 1 2; do RUN && break; sleep 0; done\necho after",
  "RUN && exit 0\necho after",
  "time RUN | cat",
  "trap 'echo tidy' EXIT\nRUN && true\necho after",
  "set +e; RUN; status=$?; set -e; exit $status",
  "set +e; SAID=$(RUN); status=$?; set -e; exit $status",
  "echo 'naïve 😀'; RUN && true\necho after",
])("a failure is red in: %j", (script) => {
  expect(run(script.replace("RUN", "sh -c 'exit 0'"))).toMatchObject({ status: 0 });
  expect(run(script.replace("RUN", "sh -c 'exit 3'")).status).toBeGreaterThan(0);
});

test.each([
  ["false || echo instead", "instead\n"],
  ["false && echo no || echo instead", "instead\n"],
  ["if false; then echo no; elif false | cat; then echo no; else echo yes; fi", "yes\n"],
  ["while false && true; do echo no; done; until true; do echo no; done", ""],
  ["! false\necho after", "after\n"],
  ["has() { false && true; }\nif has; then echo no; fi", ""],
  ["set +e\nfalse && true\necho $?", "1\n"],
  ['SAID=$(false) || echo "no $SAID"', "no \n"],
  ['if [ -n "$(command -v no-such-program)" ]; then echo no; fi', ""],
  ['echo text >file; test -z "$(grep TODO file)"; echo "$(<file)"', "text\n"],
  ["sleep 30 &\nsleep 0.1; kill $!\nwait\necho after", "after\n"],
  ["true &\n(true & wait)\nwait", ""],
  ["echo $((1 + 2)) `echo \\`echo nested\\``", "3 nested\n"],
  ["cat <<'END'\nfalse && $(false)\nEND", "false && $(false)\n"],
  ["for try in 1 2 3; do cat up 2>/dev/null && break; echo up >up; done; echo after", "up\nafter\n"],
  ["for each in 1 2; do [ $each = 3 ] && break; [ $each = 1 ] && continue; echo $each; done", "2\n"],
  ["touch file; grep -q TODO file && { echo found; exit 1; }\n[ -e skip ] && exit 0\necho after", "after\n"],
  ["{ cd /; } || exit 1; pwd", "/\n"],
  ["yes | head -n 1", "y\n"],
  ["# only a comment", ""],
  ["exit 0\nfalse", ""],
])("a script keeps its meaning: %j", (script, said) => {
  expect(run(script)).toEqual({ status: 0, said });
});

test("it ends with the failing command's status, and names an overlooked line", () => {
  expect(run("echo one\nsh -c 'exit 7' && echo two\necho three")).toEqual({
    status: 7,
    said: expect.stringMatching(
      /^one\nLine 2 \(sh -c 'exit 7' && echo two\) failed with status 7\. .*\|\| true\.\n$/,
    ),
  });
  expect(run("no-such-program | cat").status).toBe(127);
});

test("a script's own handler still runs after a failure in a group", () => {
  expect(run("{ echo why; false; true; } >log || { cat log; exit 4; }")).toEqual({
    status: 4,
    said: "why\n",
  });
});

test("a script that cannot be parsed is red, and none of it runs", () => {
  expect(run("echo one\nif true; then echo 'two")).toEqual({
    status: 2,
    said: expect.stringMatching(/^Line 2 is not valid shell: .*\n$/),
  });
});
