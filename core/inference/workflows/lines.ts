import type { DraftLine } from "../../contracts/projects/onboarding.ts";
import { variableProblem } from "../../formats/manifest/env.ts";
import { shellWord } from "../../formats/shell.ts";
import { redact } from "../../policy/secrets/secrets.ts";
import { testLine } from "../node.ts";
import { REPORT } from "../stack.ts";
import type { CiService, Job, Omission, Variables } from "./job.ts";
import { lackOf, variablesIn } from "./obstacles.ts";
import type { Part, Reading } from "./parts.ts";
import { scriptsIn } from "./reach.ts";
import { readdressed } from "./services.ts";
import { joined, type Repository } from "./source.ts";

// The parts of the chosen jobs as a manifest's variables, setup and gates.

const WORKSPACE = /\$\{?(GITHUB_WORKSPACE|CI_PROJECT_DIR)\b/;
/** Where CI keeps a cache in the workspace only so that it can save it. */
const CACHE = /cache|^(?:GOPATH|\w+_HOME)$/i;

/** Whether a variable's value names others that are filled in. */
const isComputed = (value: string, { expands }: Job): boolean =>
  WORKSPACE.test(value) || (expands === true && /\$[{\w]/.test(value));

class Writer {
  readonly lines: DraftLine[] = [];
  readonly omissions: Omission[] = [];
  private readonly shared = new Map<string, string>();
  private readonly written = new Set<string>();

  constructor(
    private readonly repository: Repository,
    private readonly services: CiService[],
  ) {}

  /** The variables that a box can have, with their values there. */
  private usable(env: Variables, used = ""): Variables {
    const kept: Variables = new Map();
    for (const [name, text] of env) {
      const why =
        lackOf(`${name}=${text.value}`) ??
        (/^[A-Za-z_]\w*$/.test(name) && name !== "__proto__"
          ? null
          : "A shell cannot set a variable of this name.");
      if (why) this.omissions.push({ source: text.with(`variable ${name}`), why });
      else if (
        !(CACHE.test(name) && WORKSPACE.test(text.value) && !used.includes(name)) &&
        !(name === "CI" && text.value === "true")
      )
        kept.set(name, text.with(readdressed(text.value, this.services, name)));
    }
    return kept;
  }

  /** The main job's variables become the manifest's. */
  share({ env, job }: Reading): void {
    for (const [name, { value, at }] of this.usable(env)) {
      if (isComputed(value, job) || variableProblem(name, value)) continue;
      this.shared.set(name, value);
      this.lines.push({ key: "env", command: `${name}=${value}`, reason: at });
    }
  }

  private commandOf(part: Part, body: string, job: Job): string {
    const own = [...this.usable(part.env, [body, ...part.state].join())].filter(
      ([name, { value }]) => (this.shared.get(name) ?? "") !== value,
    );
    const settings = own.map(
      ([name, { value }]) =>
        `${name}=${isComputed(value, job) ? `"${value.replace(/["`\\]|\$\(/g, "\\$&")}"` : shellWord(value)}`,
    );
    const isOneCommand =
      part.state.length === 0 &&
      /^[\w./=-]+(?: [^\n;&|$`]*)?$/.test(body) &&
      !/^(?:if|for|while|time)\b/.test(body);
    const root = WORKSPACE.exec([...settings, ...part.state, body].join("\n"))?.[1];
    const steps = [
      ...(root ? [`export ${root}="$PWD"`] : []),
      ...(part.folder ? [`cd ${shellWord(/^-/.test(part.folder) ? `./${part.folder}` : part.folder)}`] : []),
      ...(isOneCommand
        ? [[...settings, body].join(" ")]
        : [...settings.map((it) => `export ${it}`), ...part.state, body]),
    ];
    return steps.join(steps.some((it) => /[\n#]|\|\||&$/.test(it)) ? "\n" : " && ");
  }

  /** The test command with what makes it write JUnit XML, and where that goes. */
  private reporting(part: Part, body: string, declared?: string): { body: string; report?: string } {
    const all = [...part.reach.own, ...part.reach.reached];
    const [only = ""] = part.reach.own;
    const isSingle =
      part.reach.own.length === 1 &&
      !/[\n;&|<>#]/.test(body) &&
      !part.state.some((it) => /\b(?:cd|pushd) /.test(it));
    const inFolder = (path: string): string => joined(part.folder, path);
    const own = /--(?:junit-?xml|junitfile|log-junit)[= ]([\w./-]+)(?: |$)/.exec(all.join(" "))?.[1];
    const named = own ? inFolder(own) : declared && joined("", declared);
    if (named)
      return /^[\w.*/-]+$/.test(named) && !/^\/|\.\./.test(named) ? { body, report: named } : { body };
    if (/^\.\.|[^\w./-]/.test(part.folder)) return { body };
    if (/^mvnw? /.test(only)) return { body, report: inFolder("**/target/surefire-reports") };
    if (/^gradlew? /.test(only)) return { body, report: inFolder("**/build/test-results/*") };
    if (!isSingle || part.folder.startsWith("/")) return { body };
    const file = "../".repeat(part.folder ? part.folder.split("/").length : 0) + REPORT;
    if (/^pytest\b/.test(only)) return { body: `${body} --junitxml=${file}`, report: REPORT };
    if (/^(?:phpunit|pest|php artisan test)\b/.test(only))
      return { body: `${body} --log-junit ${file}`, report: REPORT };
    const name = /^(?:npm|pnpm|yarn|bun(?= run))(?: run)? ([\w:.-]+)(?: |$)/.exec(body)?.[1];
    const script = name
      ? (scriptsIn(this.repository, inFolder("package.json")).get(name) ?? part.reach.reached[0])
      : /^(?:npm|bun) /.test(body)
        ? ""
        : only;
    const line = testLine(body, body.includes("reporter") ? "" : (script ?? ""), "");
    // npm passes on what follows its first `--`.
    const command = line.command.replace(/( -- .*) --(?= )/, "$1");
    return line.report ? { body: command.replaceAll(REPORT, file), report: line.report } : { body };
  }

  private keyFor({ kind, name, folder, source }: Part): string {
    const slug = (text: string): string =>
      text
        .toLowerCase()
        .match(/[a-z][a-z0-9]*/g)
        ?.filter((it) => !/^(?:run|npm|pnpm|yarn|npx|the|with|for|and|of)$/.test(it))
        .slice(0, 4)
        .join("-")
        .slice(0, 40) ?? "";
    const said = slug(redact(name, [])) || slug(source.value.replace(/ -.*/s, ""));
    const base = kind === "other" ? "check" : kind;
    const long = said.includes(base) || kind === "other" ? said : `${base}-${said}`;
    const names = [kind === "other" ? "" : base, folder && `${base}-${slug(folder)}`, long];
    const isFree = (key: string): boolean =>
      /^[a-z].*\w$/.test(key) &&
      !/^(?:test|setup|env|null)$/.test(key) &&
      !this.lines.some((it) => it.key === key);
    let key = names.find(isFree);
    for (let copy = 2; !key; copy++) key = [`${base}-${copy}`].find(isFree);
    return key;
  }

  add(part: Part, key: string | null, job: Job): void {
    const statements = part.statements.map((it) => readdressed(it, this.services));
    // Jobs mostly install alike, but for a line or two.
    const pieces = part.kind === "install" ? statements : [statements.join("\n")];
    // A matrix may hand out its work through a variable.
    const isShare =
      part.kind !== "install" &&
      [...part.env.values()].some(({ value }) => value && job.share?.includes(value));
    const identity = (piece: string): string =>
      [part.folder, piece, isShare || variablesIn(piece).length > 0 ? job.share : ""].join("\0");
    const fresh = pieces.filter((it) => key === "test" || !this.written.has(identity(it))).join("\n");
    if (!fresh) return;
    for (const it of pieces) this.written.add(identity(it));
    const { body, report } =
      part.kind === "test" ? this.reporting(part, fresh, job.report) : { body: fresh, report: "" };
    const title = [job.source.value, redact(part.name, []).slice(0, 100)].filter(Boolean).join(": ");
    this.lines.push({
      key: key ?? this.keyFor(part),
      command: this.commandOf(part, body, job),
      ...(report && { report }),
      ...(part.advisory && !key && { advisory: true }),
      reason: `${part.source.at}, ${title}`,
    });
  }
}

/** A second install by one of these would undo the first, or repeat it. */
const managerOf = ({ folder, reach }: Part): string | undefined =>
  reach.own
    .map((it) => /^(?:(npm|pnpm|yarn|bun|composer|bundle)(?: (?:ci|i|install))?(?: -\S+)*)$/.exec(it)?.[1])
    .map((it) => it && `${folder}\0${it}`)
    .find(Boolean);

/** Where a part goes, if it is no gate. Services are not there yet in `setup`, and a change may bring new migrations. */
function sectionOf(part: Part, all: Part[]): "setup" | "after_checkout" | null {
  if (part.kind === "install") return "setup";
  const index = all.indexOf(part);
  if (all.slice(0, index + 1).some(({ kind }) => !/install|prepare|other/.test(kind))) return null;
  const usesDatabase = part.reach.own.some((it) => /sql|db\b|migrat|pg_/.test(it));
  if (!usesDatabase && all.slice(index).some(({ kind }) => kind === "install")) return "setup";
  return part.kind === "prepare" ? "after_checkout" : null;
}

export function linesOf(
  repository: Repository,
  taken: Reading[],
  services: CiService[],
): Pick<Writer, "lines" | "omissions"> {
  const writer = new Writer(repository, services);
  const [main] = taken;
  if (main) writer.share(main);
  const tests = main?.parts.filter(({ kind }) => kind === "test") ?? [];
  const floor =
    tests.find(({ name }) => /^(?:run |execute )?(?:the |all |unit )?tests?$/i.test(name)) ??
    tests.find(({ advisory }) => !advisory) ??
    tests[0];
  const managers = new Set<string | undefined>();
  for (const { job, parts } of taken)
    for (const part of parts) {
      const key = part === floor ? "test" : sectionOf(part, parts);
      const isSecond = job !== main?.job && part.kind === "install";
      const manager = managerOf(part);
      if (isSecond && manager && managers.has(manager)) continue;
      managers.add(manager);
      const statements = part.statements.map((it) =>
        isSecond ? it.replace(/^uv sync\b/, "$& --inexact") : it,
      );
      writer.add({ ...part, statements }, key, job);
    }
  return writer;
}
