import { commandsIn } from "../../judging/shell-words.ts";
import { secretIn } from "../../policy/secrets/secrets.ts";
import { BROWSER, type Kind, kindOf, NOISE, obstacles, RUNNER } from "./commands.ts";
import { SECRET, UNKNOWN } from "./expressions.ts";
import { type CiService, isOmission, type Job, type Omission, type Step, type Variables } from "./job.ts";
import { type Reach, reachOf } from "./reach.ts";
import { composeServices } from "./services.ts";
import { joined, type Repository, type Text } from "./source.ts";
import { statementsOf } from "./statements.ts";

/** Statements of one step that serve one purpose, and so become one line of the manifest. */
export interface Part {
  kind: Kind;
  name: string;
  statements: Text[];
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

const STATE =
  /^(?:(?:export|set|unset|source|\.|cd|pushd|popd|shopt|ulimit|umask|trap|eval)(?: |$)|\w+=(?:"[^"]*"|'[^']*'|\$\(.*\)|`.*`|\S)*$|(?:function )?[\w-]+ ?\(\))/s;
/** A script that handles failures itself, and so cannot be taken apart. */
const INTERWOVEN = /\$\?|^set \+e|^trap |^(?:function )?[\w-]+ ?\(\)/m;
const EXPORT = /^echo +(["']?)(?:(\w+)=)?(.*)\1 *>> *"?\$\{?(?:GITHUB|GITEA|FORGEJO)_(ENV|PATH)\}?"?$/;
const RUNNER_VARIABLE =
  /\$\{?((?:GITHUB|GITEA|FORGEJO|RUNNER|GITLAB|CI)_(?!WORKSPACE|PROJECT_DIR)\w+)(?![\w:-])/;
const SECRET_NAME = /\$\{?(\w*(?:TOKEN|SECRET|PASSWORD|_KEY|CREDENTIALS)\w*)(?![\w:-])/g;
/** Tokens that only raise a rate limit, fill a cache or upload coverage. */
const OPTIONAL_SECRET = /github[._]token|codecov|coveralls|turbo|nx_cloud|develocity|gradle_enterprise/i;
/** Options that share the tests out among machines or cores. Without them, all tests run. */
const SHARING =
  / +(?:--(?:shard\w*|partition|splits?|group|(?:max-?)?workers|jobs|parallel\w*|threads)|-[jn])[= ]?["']?(?:[\w:/]*(?:\$\{\{ [^}]* \}\}|\$\{?CI_NODE_\w+\}?))+[\d/]*["']?| +--shard[= ]\d+\/\d+/gi;

/** A statement with what can be known of the runner filled in. */
const forABox = (statement: string): string =>
  statement
    .replace(SHARING, "")
    .replace(/\$(?:GITHUB_(?:OUTPUT|STEP_SUMMARY)\b|\{GITHUB_(?:OUTPUT|STEP_SUMMARY)\})/g, "/dev/null")
    .replace(/\$(?:RUNNER_TEMP\b|\{RUNNER_TEMP\})/g, "/tmp")
    .replace(/\$(?:(?:GITHUB|CI_COMMIT)_SHA\b|\{(?:GITHUB|CI_COMMIT)_SHA\})/g, "HEAD");

/** Why a variable or a statement cannot be written down, if it cannot. */
export function lackOf(text: string): string | null {
  const secret = SECRET.exec(text)?.[1];
  if (secret) return `It needs the secret ${secret.replace("secrets.", "")}.`;
  if (secretIn(text.replace(/@[\w-]+(?![\w.-])/g, "@localhost"), [])) return "It seems to hold a secret.";
  const unknown = UNKNOWN.exec(text)?.[1] ?? RUNNER_VARIABLE.exec(text)?.[1];
  return unknown ? `It needs ${unknown}, which only the runner has.` : null;
}

class Splitter {
  readonly reading: Reading;
  /** State that outlasts a step: additions to the PATH, computed variables, and servers in the background. */
  private readonly lasting: string[] = [];
  private hasDeployed = false;

  constructor(
    private readonly repository: Repository,
    job: Job,
  ) {
    this.reading = { job, parts: [], env: new Map(job.env), services: [], omissions: [] };
    this.addServices(job.services);
    for (const step of job.steps)
      if (isOmission(step)) this.omit(step);
      else if (!/^(?:show|print|dump|display|debug)\b/i.test(step.name)) this.step(step);
  }

  private omit(omission: Omission): void {
    this.reading.omissions.push(omission);
    // What follows a deployment checks the deployment. A login at the start of a job is none.
    if (omission.deploys && this.reading.parts.length > 0) this.hasDeployed = true;
  }

  private addServices(services: Job["services"]): void {
    for (const it of services)
      if (isOmission(it)) this.omit(it);
      else this.reading.services.push(it);
  }

  /** A secret or a value of the runner's that the statement gets through a variable. */
  private lackThrough(statement: string, kind: Kind, step: Step, state: string[]): string | null {
    const all = new Map([...this.reading.env, ...step.env]);
    for (const [name, { value }] of all) {
      const isUsed = new RegExp(`\\$\\{?${name.replace(/\W/g, ".")}\\b`).test(statement);
      const isGiven =
        step.env.has(name) &&
        SECRET.test(value) &&
        !(OPTIONAL_SECRET.test(value) && !/other|check/.test(kind));
      if ((isUsed || isGiven) && lackOf(value)) return lackOf(value);
    }
    const known = [statement, ...state].join("\n");
    const [, unset] =
      [...statement.matchAll(SECRET_NAME)].find(
        ([, name = ""]) => !all.has(name) && !known.includes(`${name}=`),
      ) ?? [];
    return unset ? `It needs the secret ${unset}.` : null;
  }

  private omissionOf(source: Text, kind: Kind, reach: Reach, step: Step, state: string[]): Omission | null {
    const { reports, deploys, root, docker, runner, rewrites, browser } = obstacles;
    const all = [...reach.own, ...reach.reached];
    // Many test scripts format first, or mention Docker or root for a case that CI does not meet. The proof will tell.
    const direct =
      kind === "test"
        ? [
            ...reach.own,
            ...reach.reached.filter((it) => RUNNER.test(it.replace(/^(?:sudo|docker) .*? (?=\S*test)/, ""))),
          ]
        : all;
    const isNeeded = /install|prepare|other/.test(kind);
    if (reach.own.some(reports.test)) return { source, why: reports.why };
    if (all.some(deploys.test) || /^(?:deploy|publish|release)\b(?! build)/i.test(step.name))
      return { source, why: deploys.why, deploys: true };
    if (this.hasDeployed) return { source, why: "It comes after a step that deploys or publishes." };
    const lack = lackOf(source.value) ?? this.lackThrough(source.value, kind, step, state);
    if (lack) return { source, why: lack, isNeeded: kind === "install" };
    const hasRunner = all.some((it) => RUNNER.test(it));
    const barrier = [root, docker, runner].find(({ test }) => (hasRunner ? direct : all).some(test));
    if (barrier) return { source, why: barrier.why, isNeeded: isNeeded && barrier !== runner };
    if (kind !== "install" && kind !== "prepare" && direct.some(rewrites.test))
      return { source, why: rewrites.why };
    const isForBrowser =
      kind === "test"
        ? all.some(browser.test) || (BROWSER.test(step.name) && !/unit/i.test(step.name))
        : reach.own.some(browser.test);
    if (isForBrowser) return { source, why: browser.why };
    const shell = reach.programs.find((it) => /^(?:zsh|fish|pwsh)$/.test(it));
    return shell ? { source, why: `It needs ${shell}, which few images have.` } : null;
  }

  /** Takes over `echo "NAME=value" >> $GITHUB_ENV` and the same for the PATH. */
  private exported(source: Text): boolean {
    const [, quote, name, value = "", file] = EXPORT.exec(source.value) ?? [];
    if (!file || (file === "ENV") !== Boolean(name)) return false;
    const isComputed = quote !== "'" && /[$`]/.test(value) && !lackOf(value);
    if (name && !isComputed) this.reading.env.set(name, source.with(value));
    else if (!lackOf(value))
      this.lasting.push(name ? `export ${name}="${value}"` : `export PATH="${value}:$PATH"`);
    return true;
  }

  private step(step: Step): void {
    const parsed = step.scripts.map(statementsOf);
    const invalid = step.scripts[parsed.indexOf(null)];
    if (invalid) {
      this.omit({
        source: invalid,
        why: "It is not valid shell. Correct it, or write its command into the manifest.",
      });
      return;
    }
    const statements = parsed.flatMap((it) => it ?? []).map((it) => it.with(forABox(it.value)));
    const isInterwoven = statements.some(({ value }) => INTERWOVEN.test(value));
    const parts: Part[] = [];
    const state = [...this.lasting];
    let { folder } = step;
    let open: Part | undefined;
    let isServing = false;

    for (const source of statements) {
      const text = source.value;
      if (this.exported(source)) continue;
      const reach = reachOf(this.repository, text, folder);
      const writes = /(?<![\d&>])>>? *(?!\/dev\/|&|>| )/.test(text);
      const isState =
        STATE.test(text) || /[^&]&$/.test(text) || (isServing && /^(?:sleep|(?:npx )?wait-)/.test(text));
      const isNoise =
        !isState &&
        !writes &&
        (/^(?:echo|printf) [^|]*$/.test(text) || reach.own.every((it) => NOISE.test(it)));
      if (isNoise && !(isInterwoven && open && !lackOf(text))) continue;
      const services = composeServices(this.repository, folder, commandsIn(text)[0] ?? [], source);
      if (services) {
        this.addServices(services);
        continue;
      }
      const kind = isState || isNoise ? "other" : kindOf(reach.own, reach.reached, step.name);
      const omission = this.omissionOf(source, kind, reach, step, state);
      if (omission) {
        this.omit(omission);
        if (!isState && (!isInterwoven || omission.isNeeded)) continue;
        // The rest of the step depends on it.
        if (isInterwoven) parts.splice(0, parts.length, ...parts.filter((it) => it.kind === "install"));
        break;
      }
      const target = /^cd +([\w./-]+)$/.exec(text)?.[1];
      if (target && target !== "-" && !isInterwoven) {
        [folder, open] = [joined(folder, target), undefined];
      } else if (isState) {
        isServing ||= text.endsWith("&");
        if (isServing) this.lasting.push(text);
        // Gates stop at the first failure anyway.
        if (!/^set -[euxo ]+(?:pipefail)?$/.test(text)) state.push(text);
        if (isInterwoven && open) open.statements.push(source);
        else open = undefined;
      } else if (
        open &&
        (open.kind === kind ||
          (open.kind !== "install" && (isInterwoven || (kind === "other" && open.kind !== "prepare"))))
      ) {
        open.statements.push(source);
        if (kind === "test" || /other|prepare/.test(open.kind))
          open.kind = kind === "other" ? open.kind : kind;
        for (const key of ["own", "reached", "programs"] as const) open.reach[key].push(...reach[key]);
      } else {
        const env = new Map([...this.reading.env, ...step.env]);
        open = {
          kind,
          name: step.name,
          statements: [source],
          state: [...state],
          folder,
          env,
          advisory: step.advisory,
          reach,
        };
        parts.push(open);
      }
    }
    this.reading.parts.push(...parts);
  }
}

/** Splits a job's steps into parts, and leaves out what a box cannot or must not run. */
export const readJob = (repository: Repository, job: Job): Reading => new Splitter(repository, job).reading;
