import { expandWord, flagOf, type Instruction, listIn, type Variables, wordsIn } from "./instructions.ts";

export interface Stage {
  index: number;
  /** In lower case. */
  name: string | undefined;
  /** An earlier stage, or an image's name. */
  base: Stage | string;
  platform: string;
  instructions: Instruction[];
}

/** What a step inherits from its image and from the instructions before it. */
export interface Settings {
  variables: Map<string, string>;
  user: string;
  folder: string;
  shell: string[];
}

export const absolutePath = (folder: string, path: string): string =>
  (path.startsWith("/") ? path : `${folder}/${path}`).split("/").reduce((at, part) => {
    if (part === "..") return at.replace(/\/[^/]*$/, "");
    return part === "" || part === "." ? at : `${at}/${part}`;
  }, "") || "/";

/** The names and values of an `ARG` or `ENV`. A value is undefined where there is no `=`. */
function assignments({ keyword, rest }: Instruction, variables: Variables): [string, string | undefined][] {
  const [, name, value = ""] = (keyword === "ENV" && /^([^\s=]+)\s+(.*)$/.exec(rest)) || [];
  if (name) return [[name, expandWord(value, variables)]];
  return wordsIn(rest).map((typed) => {
    const [name = "", value] = typed.split(/=(.*)/);
    return [name, value && expandWord(value, variables)];
  });
}

/** A Dockerfile's stages, with the build's arguments filled in. */
export class Stages {
  readonly all: Stage[] = [];
  /** The instructions before the first `FROM`. */
  readonly preamble: Instruction[] = [];
  private readonly globals: Map<string, string>;

  constructor(
    instructions: Instruction[],
    private readonly args: Variables,
  ) {
    this.globals = new Map(args);
    for (const instruction of instructions) {
      const stage = this.all.at(-1);
      if (instruction.keyword === "FROM") this.begin(instruction);
      else if (stage) stage.instructions.push(instruction);
      else {
        this.preamble.push(instruction);
        this.declare(instruction, this.globals);
      }
    }
  }

  /** Finds a stage as `--from` or `--target` names it. */
  find(name: string): Stage | undefined {
    return this.all.find((stage) => stage.name === name.toLowerCase() || String(stage.index) === name);
  }

  /** The stage and those that it is built on, the first one first. */
  lineOf(stage: Stage): Stage[] {
    return [...(typeof stage.base === "string" ? [] : this.lineOf(stage.base)), stage];
  }

  /** The settings just before an instruction of this stage, or at its end. */
  async settingsAt(
    stage: Stage,
    before: Instruction | null,
    ofImage: (name: string) => Promise<Settings>,
  ): Promise<Settings> {
    const { base } = stage;
    const settings = await (typeof base === "string" ? ofImage(base) : this.settingsAt(base, null, ofImage));
    const { variables } = settings;
    for (const instruction of stage.instructions) {
      if (instruction === before) break;
      const { keyword, rest } = instruction;
      if (keyword === "ARG") this.declare(instruction, variables);
      else if (keyword === "USER") settings.user = expandWord(rest, variables);
      else if (keyword === "SHELL") settings.shell = listIn(rest) ?? settings.shell;
      else if (keyword === "WORKDIR")
        settings.folder = absolutePath(settings.folder, expandWord(rest, variables));
      else if (keyword === "ENV")
        for (const [name, value = ""] of assignments(instruction, variables)) variables.set(name, value);
    }
    return settings;
  }

  private declare(instruction: Instruction, variables: Map<string, string>): void {
    for (const [name, fallback] of assignments(instruction, variables)) {
      const value = this.args.get(name) ?? fallback ?? this.globals.get(name);
      if (value !== undefined) variables.set(name, value);
    }
  }

  private begin(from: Instruction): void {
    const [image = "", , name] = wordsIn(from.rest).map((typed) => expandWord(typed, this.globals));
    this.all.push({
      index: this.all.length,
      name: name?.toLowerCase(),
      base: this.all.find((stage) => stage.name === image.toLowerCase()) ?? image,
      platform: expandWord(flagOf(from, "platform") ?? "", this.globals),
      instructions: [],
    });
  }
}
