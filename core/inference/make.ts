import { line, type Stack } from "./stack.ts";

/** The names are in the order in which make looks for them. */
const makefiles = ["GNUmakefile", "makefile", "Makefile"];

/** Maps each manifest key to the targets that may supply it. `install` is left out, since it writes to the system. */
const keys = { setup: ["deps", "setup", "bootstrap"], lint: ["lint"], test: ["test", "tests", "check"] };

/** Finds the names before a rule's colon. `a := b` is not a rule, and `a: B = c` only sets a variable for one. */
const targetsOf = (makefile: string): string[] =>
  [...makefile.matchAll(/^([^\s#:=][^#:=\n]*)::?(?![:=])([^#;\n]*)/gm)].flatMap(
    ([, names = "", rest = ""]) => (rest.includes("=") ? [] : names.trim().split(/\s+/)),
  );

export const make: Stack = {
  reads: new RegExp(`^(${makefiles.join("|")})$`),
  infer(folder) {
    const file = makefiles.find(folder.has);
    if (!file) return null;
    const targets = targetsOf(folder.text(file));
    const lines = Object.entries(keys).flatMap(([key, names]) => {
      const target = names.find((name) => targets.includes(name));
      return target ? line(key, `make ${target}`, `${file} has a ${target} target.`) : [];
    });
    return { name: "Make", lines, untested: `${file} has no test or check target.` };
  },
};
