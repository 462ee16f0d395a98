import { rewritesFiles, rewriting } from "./rewriting.ts";
import { line, type Stack } from "./stack.ts";

/** The names are in the order in which make looks for them. */
const makefiles = ["GNUmakefile", "makefile", "Makefile"];

/** Maps each manifest key to the targets that may supply it. `install` is left out, since it writes to the system. */
const keys = {
  setup: ["deps", "setup", "bootstrap"],
  lint: ["lint", "lint-check"],
  test: ["test", "tests", "check"],
};

type Rules = Map<string, { needs: string[]; recipe: string }>;

/** `a := b` is not a rule, and `a: B = c` only sets a variable for one. */
function rulesOf(makefile: string): Rules {
  const rules: Rules = new Map();
  const rule = /^([^\s#:=][^#:=\n]*)::?(?![:=])([^#;\n]*)(.*(?:\n(?:[\t#].*|$))*)/gm;
  for (const [, names = "", needs = "", recipe = ""] of makefile.matchAll(rule)) {
    if (needs.includes("=")) continue;
    const called = [...recipe.matchAll(/(?:\$[({]MAKE[)}]|\bmake) +([\w -]+)/g)].map(([, words]) => words);
    const entry = {
      needs: [needs, ...called].join(" ").split(/\s+/),
      recipe: recipe.replace(/^\t?#.*/gm, ""),
    };
    for (const name of names.trim().split(/\s+/)) rules.set(name, entry);
  }
  return rules;
}

/** Looks at the target's own recipe, and at those of the targets that it runs. */
function rewrites(rules: Rules, target: string): boolean {
  const reached = new Set([target]);
  for (const name of reached) for (const need of rules.get(name)?.needs ?? []) reached.add(need);
  const recipes = new Set([...reached].map((name) => rules.get(name)?.recipe ?? ""));
  return [...recipes].some(rewritesFiles);
}

export const make: Stack = {
  reads: new RegExp(`^(${makefiles.join("|")})$`),
  infer(folder) {
    const file = makefiles.find(folder.has);
    if (!file) return null;
    const rules = rulesOf(folder.text(file));
    const doubts: string[] = [];
    const lines = Object.entries(keys).flatMap(([key, names]) => {
      const found = names.filter((name) => rules.has(name));
      const harmless = found.find((name) => key === "setup" || !rewrites(rules, name));
      const target = harmless ?? (key === "test" ? found[0] : undefined);
      if (found[0] && !harmless) doubts.push(rewriting(`The target ${found[0]}`, target !== undefined));
      return target ? line(key, `make ${target}`, `${file} has a ${target} target.`) : [];
    });
    const doubt = doubts.join(" ") || undefined;
    return { name: "Make", lines, untested: `${file} has no test or check target.`, doubt };
  },
};
