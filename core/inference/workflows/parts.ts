import { commandsIn } from "../../judging/shell-words.ts";
import { FILE_COMMAND, type Kind, kindOf, NOISE } from "./commands.ts";
import { type CiService, isOmission, type Job, type Omission, type Step, type Variables } from "./job.ts";
import { COMPARES, lackOf, obstacleTo, variablesIn } from "./obstacles.ts";
import { type Reach, reachOf } from "./reach.ts";
import { startedServices } from "./services.ts";
import { joined, type Repository, type Text } from "./source.ts";
import { forABox, statementsOf } from "./statements.ts";

/** Statements of one step that serve one purpose, and so become one line of the manifest. */
export interface Part {
  kind: Kind;
  name: string;
  /** The first statement. */
  source: Text;
  statements: string[];
  /** Earlier statements whose effect on the shell it needs, such as `export`. */
  state: string[];
  folder: string;
  env: Variables;
  advisory: boolean;
  reach: Reach;
}

/** A job as far as a box can run it. */
export interface Reading {
  job: Job;
  parts: Part[];
  /** The job's variables, and those that its steps write to `$GITHUB_ENV`. */
  env: Variables;
  services: CiService[];
  omissions: Omission[];
}

const CHECKS = /test|lint|format|typecheck/;
const LONGEST_SCRIPT = 8 * 1024;
const STATE =
  /^(?:(?:export|set|unset|source|\.|cd|pushd|popd|shopt|ulimit|umask|trap|eval)(?: |$)|\w+=(?:"[^"]*"|'[^']*'|\$\(.*\)|`.*`|\S*)$|(?:function )?[\w-]+ ?\(\))|[^&]&$/s;
/** A script that handles failures itself, and so cannot be taken apart. */
const INTERWOVEN = /\$\?|^set \+e|\bexit "?\$|^trap |^(?:function )?[\w-]+ ?\(\)/m;
const EXPORT = /^echo +(["']?)(?:(\w+)=)?(.*)\1 *>> *"?\$\{?(?:GITHUB|GITEA|FORGEJO)_(ENV|PATH)\}?"?$/;
/** The end of a statement whose failure CI overlooks. */
const OVERLOOKED =
  / (?<!\b(?:exit \d{1,3}|false) )\|\|[\s\\]+(?:true|:|exit 0|echo [^;&|\n]*|\{ (?![^}]*\b(?:exit|false)\b)(?:echo|cat) [^}=]*\})(?=(?:[;\s]+done)?$)/;
const WAITS = /^(?:sleep |(?:npx )?wait-|curl .*(?:localhost|127\.0\.0\.1)|until )/;

const isNoise = (text: string, { own }: Reach): boolean =>
  !/(?<![\d&>])>>? *(?!"?\/dev\/|&|>| )/.test(text) &&
  (/^(?:echo|printf) [^|]*$/.test(text) || own.every((it) => NOISE.test(it) || /^(?:for|break)\b/.test(it)));

/** The shell of one step, as it is between two statements. */
interface Shell {
  step: Step;
  folder: string;
  state: string[];
  /** The part that the next statement may join. */
  open?: Part;
  isInterwoven: boolean;
}

function joins({ open, isInterwoven }: Shell, kind: Kind, { own }: Reach): boolean {
  if (!open) return false;
  if (open.kind === kind) return true;
  if (open.kind === "install") return own.every((it) => FILE_COMMAND.test(it));
  return isInterwoven || (kind === "other" && open.kind !== "prepare");
}

function extend(part: Part, text: string, kind: Kind, reach: Reach): void {
  part.statements.push(text);
  if (kind === "test" || (kind !== "other" && /other|prepare/.test(part.kind))) part.kind = kind;
  for (const key of ["own", "reached", "programs"] as const) part.reach[key].push(...reach[key]);
}

class Splitter {
  readonly reading: Reading;
  /** State that outlasts a step: additions to the PATH, computed variables, and servers in the background. */
  private readonly lasting: string[] = [];
  /** What was read last: a part, or something that is left out. */
  private previous?: Part | Omission;
  private hasDeployed = false;

  constructor(
    private readonly repository: Repository,
    job: Job,
    private readonly spend: () => void,
  ) {
    this.reading = { job, parts: [], env: new Map(job.env), services: [], omissions: [] };
    this.addServices(job.services);
    for (const step of job.steps)
      if (isOmission(step)) this.omit(step);
      else this.step(step);
  }

  private omit(omission: Omission): void {
    this.hasDeployed ||= Boolean(omission.deploys);
    this.reading.omissions.push(omission);
    this.previous = omission;
  }

  private addServices(services: Job["services"]): void {
    for (const it of services)
      if (isOmission(it)) this.omit(it);
      else this.reading.services.push(it);
  }

  /** Takes over `echo "NAME=value" >> $GITHUB_ENV` and the same for the PATH. */
  private exported(source: Text, { step }: Shell): boolean {
    const [, quote, name, value = "", file] = EXPORT.exec(source.value) ?? [];
    if (!file || (file === "ENV") !== Boolean(name)) return false;
    const isComputed = quote !== "'" && /[$`]/.test(value) && !lackOf(value);
    const isOwn = (it: string): boolean =>
      it !== name && step.scripts.some((script) => script.value.includes(`${it}=`));
    // The step's own shell variables are gone in the next step.
    if (variablesIn(value).some(isOwn)) return false;
    if (name && !isComputed) this.reading.env.set(name, source.with(value));
    else if (!lackOf(value))
      this.lasting.push(name ? `export ${name}="${value}"` : `export PATH="${value}:$PATH"`);
    return true;
  }

  private step(step: Step): void {
    const parsed = step.scripts.map((it) => (it.value.length > LONGEST_SCRIPT ? null : statementsOf(it)));
    const invalid = step.scripts[parsed.indexOf(null)];
    if (invalid) {
      this.omit({
        source: invalid,
        why:
          invalid.value.length > LONGEST_SCRIPT
            ? "It is longer than 8 KB. Move it into a script of the repository."
            : "It is not valid shell. Correct it, or write its command into the manifest.",
      });
      return;
    }
    const all = parsed.flatMap((it) => it ?? []).map((it) => it.with(forABox(it.value)));
    // After `set +e`, only a verdict of the script's own would make a gate fail.
    const hasVerdict = all.some(({ value }) => /\bexit (?!0)|^(?:\[|test )/.test(value));
    const statements = all.filter(({ value }) => hasVerdict || value !== "set +e");
    const isInterwoven = statements.some(({ value }) => INTERWOVEN.test(value));
    const shell: Shell = { step, folder: step.folder, state: [...this.lasting], isInterwoven };
    const before = this.reading.parts.length;
    for (const source of statements) {
      this.spend();
      if (this.exported(source, shell) || this.statement(source, shell)) continue;
      if (isInterwoven)
        this.reading.parts.push(
          ...this.reading.parts.splice(before).filter(({ kind }) => kind === "install"),
        );
      return;
    }
  }

  /** Returns false if the rest of the step cannot do without a statement that is left out. */
  private statement(source: Text, shell: Shell): boolean {
    let { value: text } = source;
    const { step, folder, open, isInterwoven } = shell;
    const env = new Map([...this.reading.env, ...step.env]);
    const reach = reachOf(this.repository, text, folder, env);
    const isServing = this.lasting.some((it) => it.endsWith("&"));
    const isState = STATE.test(text) || (isServing && WAITS.test(text));
    const saysNothing = !isState && isNoise(text, reach);
    if (saysNothing && !(isInterwoven && open && !lackOf(text))) return true;
    const isShown = /^(?:show|print|dump|display)\b/i.test(step.name);
    const isFirstCheck = (it: Kind): boolean =>
      CHECKS.test(it) && this.reading.parts.every(({ kind }) => kind !== it);
    if (isShown && !isFirstCheck(kindOf(reach.own, reach.reached, ""))) return true;
    const services = startedServices(this.repository, folder, commandsIn(text)[0] ?? [], source);
    if (services) {
      this.addServices(services);
      return true;
    }
    const kind = isState || saysNothing ? "other" : kindOf(reach.own, reach.reached, step.name);
    const isOverlooked = CHECKS.test(kind) && !isInterwoven && OVERLOOKED.test(text);
    if (isOverlooked) text = text.replace(OVERLOOKED, "");
    const advisory = step.advisory || isOverlooked;
    const obstacle =
      obstacleTo({ text, kind, reach, step, env }, this.hasDeployed && !isState) ??
      this.obstacleInFiles(reach, folder);
    if (obstacle) {
      // Only the statements that read such a variable need it.
      const lost = /only the runner/.test(obstacle.why) && /^(?:export )?(\w+)=/.exec(text)?.[1];
      if (lost && isState) this.reading.env.set(lost, source);
      else this.omit({ source, ...obstacle });
      return isState ? Boolean(lost) : !isInterwoven || Boolean(obstacle.isNeeded);
    }
    if (isState) this.changeState(text, shell);
    else if (open?.advisory === advisory && joins(shell, kind, reach)) extend(open, text, kind, reach);
    else if (
      COMPARES.test(text) &&
      reach.programs.every((it) => it === "git" || NOISE.test(it) || /^(?:test|\[)$/.test(it))
    )
      this.compare(text, reach);
    else {
      shell.open = {
        kind,
        name: step.name,
        source,
        statements: [text],
        state: [...shell.state],
        folder,
        env,
        advisory,
        reach,
      };
      this.reading.parts.push(shell.open);
      this.previous = shell.open;
    }
    return true;
  }

  private obstacleInFiles({ own }: Reach, folder: string): Omit<Omission, "source"> | null {
    const pathsIn = (command: string): string[] =>
      command
        .split(" ")
        .slice(1, 10)
        .map((it) => joined(folder, it));
    const maker = this.reading.omissions.find(
      ({ fills }) => fills && own.flatMap(pathsIn).some((path) => path.startsWith(`${fills}/`)),
    );
    if (maker) return { why: `It needs the files that another job builds (${maker.source.at}).` };
    // An agent's work is whatever differs in its box.
    const removes = own
      .filter((it) => it.startsWith("rm "))
      .flatMap(pathsIn)
      .some((path) => this.repository.paths.some((it) => it === path || it.startsWith(`${path}/`)));
    return removes ? { why: "It removes files of the repository." } : null;
  }

  /** A gate's edits are undone before the next gate, so a look for changes belongs to the command before it. */
  private compare(text: string, reach: Reach): void {
    const part = this.previous;
    if (part && !isOmission(part) && part.kind !== "install" && part.kind !== "test")
      extend(part, text, "check", reach);
  }

  private changeState(text: string, shell: Shell): void {
    const target = /^cd +([\w./][\w./-]*)$/.exec(text)?.[1];
    if (target && !shell.isInterwoven) shell.folder = joined(shell.folder, target);
    // Gates stop at the first failure anyway.
    else if (!/^set -[euxo ]+(?:pipefail)?$/.test(text)) shell.state.push(text);
    if (text.endsWith("&") || WAITS.test(text)) this.lasting.push(text);
    if (shell.isInterwoven) shell.open?.statements.push(text);
    else shell.open = undefined;
  }
}

/** Splits a job's steps into parts, and leaves out what a box cannot or must not run. */
export const readJob = (repository: Repository, job: Job, spend: () => void): Reading =>
  new Splitter(repository, job, spend).reading;
