import { shellWord } from "../shell.ts";
import {
  expandText,
  expandWord,
  flagOf,
  type Instruction,
  readInstructions,
  wordsIn,
} from "./instructions.ts";
import { enterScript, leaveScript, type Mount, readMount, scratchFolder } from "./mounts.ts";
import { absolutePath, type Settings, type Stage, Stages } from "./stages.ts";

// BuildKit's steps cannot be put behind a box's firewall or disk limit, and its cache cannot be removed for one
// project. So Docker's classic builder is used, and what only BuildKit understands is written out for it here.

interface BuildRequest {
  args: Record<string, string>;
  target: string | null;
  /** Variables to set in the image, over its own. */
  env: Record<string, string>;
  /** Docker's own, such as `linux/amd64`. */
  platform: string;
  /** The name that the caller gives to an image of `files`. */
  filesImage: string;
  /** Only asked for an image whose stage has something to be written out. */
  settingsOf(image: string): Promise<Settings>;
}

export interface ClassicBuild {
  text: string;
  args: Record<string, string>;
  /** The heredocs that become files. */
  files: { path: string; content: string; mode: number }[];
}

const stageName = ({ index }: Stage): string => `stage-${index}`;

const unsupported = ({ line }: Instruction, what: string): Error => new Error(`line ${line}: ${what}`);

function written(keyword: string, flags: Instruction["flags"], rest: string): string {
  return [keyword, ...flags.map(([name, value]) => `--${name}${value && `=${value}`}`), rest].join(" ");
}

function asRoot({ user }: Settings, script: string): string[] {
  const run = `RUN ${JSON.stringify(["/bin/sh", "-ec", `PATH=/usr/bin:/bin:$PATH; cd /; ${script}`])}`;
  return user ? ["USER 0:0", run, `USER ${user}`] : [run];
}

/** The arguments that BuildKit defines by itself, as far as the text mentions them. */
function platformArgs(text: string, platform: string): Record<string, string> {
  const [OS = "", ARCH = "", VARIANT = ""] = platform.split("/");
  const all = Object.entries({ PLATFORM: platform, OS, ARCH, VARIANT }).flatMap(([name, value]) =>
    ["BUILD", "TARGET"].map((side) => [side + name, value] as const),
  );
  return Object.fromEntries(all.filter(([name]) => text.includes(name)));
}

class Writer {
  readonly lines: string[] = [];
  readonly files: ClassicBuild["files"] = [];
  private readonly begun = new Set<Stage>();
  private readonly withScratch = new Set<Stage>();

  constructor(
    private readonly stages: Stages,
    private readonly request: BuildRequest,
  ) {}

  /** Writes the target last. Like BuildKit, it leaves out the stages that the target does not need. */
  async target(stage: Stage): Promise<void> {
    await this.stage(stage);
    if (!this.stages.lineOf(stage).some((it) => this.withScratch.has(it))) return;
    this.lines.push(...asRoot(await this.settings(stage, null), `rm -rf ${scratchFolder}`));
  }

  private async stage(stage: Stage): Promise<void> {
    if (this.begun.has(stage)) return;
    this.begun.add(stage);
    const { base, platform } = stage;
    if (typeof base !== "string") await this.stage(base);
    const flags: Instruction["flags"] =
      platform && platform !== this.request.platform ? [["platform", platform]] : [];
    // With BuildKit, a stage has the arguments of the stages that it is built on.
    const inherited = this.stages.lineOf(stage).flatMap((it) => (it === stage ? [] : it.instructions));
    const lines = [
      written("FROM", flags, `${typeof base === "string" ? base : stageName(base)} AS ${stageName(stage)}`),
      ...inherited.filter(({ keyword }) => keyword === "ARG").flatMap(argLines),
    ];
    for (const it of stage.instructions) {
      if (it.keyword === "RUN") lines.push(...(await this.run(stage, it)));
      else if (it.keyword === "COPY" || it.keyword === "ADD") lines.push(...(await this.copy(stage, it)));
      else lines.push(...(it.keyword === "ARG" ? argLines(it) : [`${it.keyword} ${it.rest}`]));
    }
    this.lines.push(...lines);
  }

  private settings(stage: Stage, before: Instruction | null): Promise<Settings> {
    return this.stages.settingsAt(stage, before, this.request.settingsOf);
  }

  /** The flag for copying from a stage, which is then written first, or from an image. */
  private async from(name: string | undefined): Promise<Instruction["flags"]> {
    const stage = name === undefined ? undefined : this.stages.find(name);
    if (stage) await this.stage(stage);
    return name ? [["from", stage ? stageName(stage) : name]] : [];
  }

  private file(name: string, content: string, mode: number): string {
    const path = `/${this.files.length}/${name}`;
    this.files.push({ path, content, mode });
    return path;
  }

  private async run(stage: Stage, it: Instruction): Promise<string[]> {
    const { flags, rest, heredocs } = it;
    for (const [name, value] of flags) {
      if (name === "mount" || /^(?:network=(?:default|none)|security=sandbox)$/.test(`${name}=${value}`))
        continue;
      throw unsupported(it, `RUN --${name}=${value} asks for more than a box's build gets`);
    }
    const typedMounts = flags.filter(([name]) => name === "mount");
    if (typedMounts.length + heredocs.length === 0) return [`RUN ${rest}`];

    const settings = await this.settings(stage, it);
    const mounts = typedMounts.flatMap(([, typed]) => usable(it, readMount(typed, settings)));
    const alone = heredocs[0]?.opening === rest ? heredocs[0] : undefined;
    let script = alone?.body ?? `${rest}\n${heredocs.map(({ body, name }) => `${body}${name}\n`).join("")}`;
    if (alone?.body.startsWith("#!")) {
      const options = { from: this.request.filesImage, source: this.file(alone.name, alone.body, 0o755) };
      script = `${scratchFolder}/${alone.name}`;
      mounts.push({ type: "bind", target: script, options });
    }
    const command = `RUN ${heredocs.length > 0 ? JSON.stringify([...settings.shell, script]) : rest}`;
    if (mounts.length === 0) return [command];

    this.withScratch.add(stage);
    // One mount may lie inside another.
    mounts.sort((a, b) => a.target.length - b.target.length);
    const lines: string[] = [];
    for (const [index, mount] of mounts.entries()) {
      const { from, source, src = "." } = mount.options;
      lines.push(...asRoot(settings, enterScript(mount, index)));
      if (mount.type === "bind")
        lines.push(written("COPY", await this.from(from), JSON.stringify([source ?? src, mount.target])));
    }
    return [...lines, command, ...asRoot(settings, mounts.map(leaveScript).toReversed().join("; "))];
  }

  private async copy(stage: Stage, it: Instruction): Promise<string[]> {
    const { keyword, heredocs } = it;
    const [unknown] = it.flags.find(([name]) => !/^(?:from|chown|chmod|checksum|link)$/.test(name)) ?? [];
    if (unknown) throw unsupported(it, `${keyword} --${unknown} is not supported`);
    if (keyword === "ADD" && /(?:^|\s)(?:git@|\S+:\/\/\S+\.git[#\s])/.test(it.rest))
      throw unsupported(it, "ADD of a git repository is not supported");
    const owner = it.flags.filter(([name]) => name === "chown");
    const from = await this.from(flagOf(it, "from"));
    const [chmod, checksum] = [flagOf(it, "chmod"), flagOf(it, "checksum")];
    if (!chmod && !checksum && heredocs.length === 0) return [written(keyword, [...from, ...owner], it.rest)];

    const settings = await this.settings(stage, it);
    const value = (typed: string): string => expandWord(typed, settings.variables);
    const sources = wordsIn(heredocs.reduce((rest, { opening }) => rest.replace(opening, ""), it.rest));
    const destination = sources.pop() ?? "";
    const lines = heredocs.map(({ name, body, expands }) => {
      const mode = Number.parseInt(value(chmod ?? "644"), 8);
      if (Number.isNaN(mode)) throw unsupported(it, "--chmod of a heredoc has to be a number, such as 755");
      const path = this.file(name, expands ? expandText(body, settings.variables) : body, mode);
      return written(
        "COPY",
        [["from", this.request.filesImage], ...owner],
        JSON.stringify([path, destination]),
      );
    });
    if (sources.length === 0) return lines;
    lines.push(written(keyword, [...from, ...owner], JSON.stringify([...sources, destination])));
    if (!chmod && !checksum) return lines;

    // A second copy shows which of the destination's files are this instruction's.
    this.withScratch.add(stage);
    const copy = `${scratchFolder}/copy/`;
    const [algorithm = "", digest = ""] = value(checksum ?? "").split(":");
    const steps = [
      checksum && `printf '%s  %s\\n' ${shellWord(digest)} "$1" | ${shellWord(`${algorithm}sum`)} -c`,
      chmod && `chmod ${shellWord(value(chmod))} "$1"`,
    ];
    const script = `each() { ${steps.filter(Boolean).join("; ")}; }
to=${shellWord(absolutePath(settings.folder, value(destination)))}
if [ -d "$to" ]; then
  (cd ${copy}; find . ! -name . ! -type l) >${scratchFolder}/list
  while IFS= read -r name; do each "$to/$name"; done <${scratchFolder}/list
else each "$to"; fi
rm -rf ${copy}`;
    return [
      ...lines,
      written(keyword, from, JSON.stringify([...sources, copy])),
      ...asRoot(settings, script),
    ];
  }
}

/** Older engines take one name in each `ARG`. */
const argLines = ({ keyword, rest }: Instruction): string[] => wordsIn(rest).map((it) => `${keyword} ${it}`);

/** A build gets no secret and no SSH agent, as `docker build` gives none without its flags. */
function usable(it: Instruction, mount: Mount): Mount[] {
  const { type, target, options } = mount;
  if (type === "secret" || type === "ssh") {
    if (options.required !== "true") return [];
    throw unsupported(it, `it requires a mount of the type ${type}, and a build gets no secrets`);
  }
  if (/^(?:bind|cache|tmpfs)$/.test(type) && target !== "/") return [mount];
  throw unsupported(
    it,
    "--mount needs a target other than /, and the type bind, cache, tmpfs, secret or ssh",
  );
}

/** Rewrites a Dockerfile so that the classic builder makes the image that BuildKit would. It throws where it cannot. */
export async function forClassicBuilder(dockerfile: string, request: BuildRequest): Promise<ClassicBuild> {
  const { escapeMark, instructions } = readInstructions(dockerfile);
  const automatic = platformArgs(dockerfile, request.platform);
  const args = { ...automatic, ...request.args };
  const stages = new Stages(instructions, new Map(Object.entries(args)));
  const target = request.target ? stages.find(request.target) : stages.all.at(-1);
  if (!target) throw new Error(request.target ? `it has no stage ${request.target}` : "it has no FROM");
  const writer = new Writer(stages, request);
  await writer.target(target);
  const preamble = [
    ...Object.keys(automatic).map((name) => `ARG ${name}`),
    ...stages.preamble.flatMap(argLines),
  ];
  const special = escapeMark === "`" ? /["$`]/g : /["$\\]/g;
  const env = Object.entries(request.env).map(
    ([name, value]) =>
      `ENV ${name}="${value.replace(/[\r\n]+/g, " ").replace(special, (it) => escapeMark + it)}"`,
  );
  const text = [`# escape=${escapeMark}`, ...preamble, ...writer.lines, ...env, ""].join("\n");
  return { text, args, files: writer.files };
}

/** The paths of the build's context that a Dockerfile copies by their plain names. */
export function copiedPaths(dockerfile: string): string[] {
  return readInstructions(dockerfile)
    .instructions.filter((it) => /^(?:COPY|ADD)$/.test(it.keyword) && !flagOf(it, "from"))
    .flatMap(({ rest }) => wordsIn(rest).slice(0, -1))
    .filter((path) => !/[$*?[:<"'\\]/.test(path))
    .map((path) => absolutePath("/", path).slice(1))
    .filter(Boolean);
}
