interface Rule {
  targets: string[];
  needs: string[];
  recipe: string[];
  text: string;
}

const variableUse = /\$[({]([\w.-]+)[)}]/g;
/** These targets always count: special ones, patterns, computed names, and makefiles, which make updates first. */
const alwaysCounts = /^\.(?!PHONY$)[A-Za-z]|[%$]|akefile$|\.mk$/;
const words = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** A line of a recipe as a shell command. A `-` before it makes its failure not count. */
export function recipeCommand(line: string): string {
  const command = line.replace(/^[\s@+-]+/, "");
  return /^[\s@+]*-/.test(line) ? `${command} || true` : command;
}

/** Parses enough of a makefile to tell which rules a gate can run. If that is in doubt, all rules count. */
export class Makefile {
  private readonly rules: Rule[] = [];
  /** The lines outside rules: variables, conditions and includes. */
  private readonly rest: string[] = [];
  private readonly variables = new Map([["MAKE", "make"]]);

  constructor(text: string) {
    let rule: Rule | null = null;
    for (const line of text.replace(/\\\n/g, " ").split("\n")) {
      if (/^\s*(?:#|$)/.test(line)) continue;
      if (rule && line.startsWith("\t")) {
        rule.recipe.push(line);
        rule.text += `\n${line}`;
        continue;
      }
      const [, name, value = ""] = /^(?:export |override )?\s*([\w.-]+)\s*[:?+!]{0,3}=(.*)/.exec(line) ?? [];
      const [, targets, needs = "", recipe = ""] =
        /^([^\s#=:][^#=:]*)::?(?!=)([^#;]*);?([^#]*)/.exec(line) ?? [];
      if (name) this.variables.set(name, `${this.variables.get(name) ?? ""} ${value}`.trim());
      if (!name && targets) {
        const text = `${targets}:${needs};${recipe}`;
        rule = { targets: words(targets), needs: words(needs), recipe: [recipe], text };
        this.rules.push(rule);
      } else {
        // Only a condition can stand in the middle of a recipe.
        if (!/^\s*(?:ifn?(?:eq|def)|else|endif)\b/.test(line)) rule = null;
        this.rest.push(line);
      }
    }
  }

  /** Rewrites make's functions and unknown variables as shell variables, so that they read as unknown there too. */
  private expand(text: string): string {
    let expanded = text;
    for (let depth = 0; depth < 5 && expanded.length < 100_000; depth++)
      expanded = expanded.replace(variableUse, (use, name) => this.variables.get(name) ?? use);
    return expanded.replace(/\$\(shell /g, "$(").replaceAll("$$", "$");
  }

  get defaultGoal(): string {
    const first = this.rules.flatMap(({ targets }) => targets).find((target) => !/^\.|%/.test(target));
    return this.variables.get(".DEFAULT_GOAL") ?? first ?? "";
  }

  get includes(): string[] {
    return this.rest.flatMap((line) => words(this.expand(/^\s*[-s]?include\s(.*)/.exec(line)?.[1] ?? "")));
  }

  /** Returns the rules for these goals and their prerequisites, and the rules that apply to every goal. */
  private rulesFor(goals: Set<string>): Rule[] {
    const wanted = new Set(goals);
    const isWanted = ({ targets, needs }: Rule): boolean =>
      needs.some((need) => /\$.(?:eval|shell)/.test(need)) ||
      targets.some((target) => wanted.has(target) || alwaysCounts.test(target));
    for (let size = -1; size !== wanted.size; ) {
      size = wanted.size;
      for (const { needs } of this.rules.filter(isWanted))
        for (const need of words(this.expand(needs.join(" ")))) wanted.add(need);
    }
    return [...wanted].some((goal) => /[$*]/.test(goal)) ? this.rules : this.rules.filter(isWanted);
  }

  /** Returns the goals and, recursively, their prerequisites. */
  closure(goals: Set<string>): string[] {
    return [...goals, ...this.rulesFor(goals).flatMap(({ needs }) => words(this.expand(needs.join(" "))))];
  }

  /** The shell commands that making these goals can run. */
  scripts(goals: Set<string>): string[] {
    const lines = this.rulesFor(goals).flatMap(({ recipe }) => recipe);
    // A definition of several lines, and `$(shell …)`, run commands too.
    const others = this.rest.filter((line) => line.startsWith("\t") || line.includes("$(shell "));
    return [...lines, ...others].map((line) => this.expand(line).replace(/^[\s@+-]+/, ""));
  }

  /** The commands of these goals and their prerequisites, without those of rules that only might apply. */
  recipes(goals: string[]): string[] {
    const wanted = new Set(goals);
    const rules = new Set<Rule>();
    for (const goal of wanted)
      for (const rule of this.rules.filter(({ targets }) => targets.includes(goal))) {
        rules.add(rule);
        for (const need of words(this.expand(rule.needs.join(" ")))) wanted.add(need);
      }
    const lines = [...rules].flatMap(({ recipe }) => recipe);
    return lines.map((line) => recipeCommand(this.expand(line)));
  }

  /** Leaves out the variables that only other rules use, unless make or a command could read them implicitly. */
  private restFor(rules: Rule[]): string[] {
    if (this.rest.some((line) => /^\s*export\b/.test(line))) return this.rest;
    const uses = (texts: string[], name: string): boolean => texts.some((text) => text.includes(name));
    const own = rules.map(({ text }) => text);
    const all = this.rules.map(({ text }) => text);
    return this.rest.filter((line) => {
      const name = /^(?!SHELL|MAKE|\w*(?:PATH|FLAGS|OPTIONS|OPTS)\b|CC\b|CXX\b)(\w+)\s*[:?]?=[^$]*$/.exec(
        line,
      )?.[1];
      return !name || !uses(all, name) || uses([...own, ...this.rest.filter((it) => it !== line)], name);
    });
  }

  /** Returns all that affects these goals. That includes files named like a target, which can stop it from running. */
  relevantPart(goals: Set<string>, exists: (name: string) => boolean, isAlone: boolean): unknown {
    const rules = this.rulesFor(goals);
    const phony = this.rules.flatMap(({ targets, needs }) => (targets.includes(".PHONY") ? needs : []));
    const shadowed = rules
      .flatMap(({ targets }) => targets)
      .filter((target) => !phony.includes(target) && exists(target));
    return [isAlone ? this.restFor(rules) : this.rest, rules.map(({ text }) => text), shadowed];
  }
}
