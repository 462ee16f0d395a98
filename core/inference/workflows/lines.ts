import type { DraftLine } from "../../contracts/projects/onboarding.ts";
import { variableProblem } from "../../formats/manifest/env.ts";
import { shellWord } from "../../formats/text.ts";
import { testLine } from "../node.ts";
import { REPORT } from "../stack.ts";
import type { CiService, Omission, Variables } from "./job.ts";
import { lackOf, type Part, type Reading } from "./parts.ts";
import { scriptsIn } from "./reach.ts";
import { readdressed } from "./services.ts";
import { joined, type Repository } from "./source.ts";

// The parts of the chosen jobs as a manifest's variables, setup and gates.

const WORKSPACE = /\$\{?(GITHUB_WORKSPACE|CI_PROJECT_DIR)\b/;
/** Where CI keeps a cache in the workspace only so that it can save it. */
const CACHE = /cache|^(?:GOPATH|\w+_HOME)$/i;

/** A box's user cannot write to the system. The draft installs package managers itself, at the version that is pinned. */
const withoutRoot = (statement: string): string =>
  statement
    .replace(
      /^(?:corepack (?:enable|prepare|install)\b.*|npm (?:i|install) (?:-g|--global)(?: --force)? (?:pnpm|yarn|bun|corepack)(?:@latest)?)$/,
      "",
    )
    .replace(/\bnpm (?:i|install)(?: \S+)*? (?:-g|--global)\b(?!.*--prefix)/, "$& --prefix ~/.local");

/** A variable with those that it names filled in, where the runner does that. */
const isComputed = (value: string, file: string): boolean =>
  WORKSPACE.test(value) || (!/\/(?:workflows|actions)\//.test(file) && /\$[{\w]/.test(value));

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
  private usable(env: Variables): Variables {
    const kept: Variables = new Map();
    for (const [name, text] of env) {
      const why =
        lackOf(`${name}=${text.value}`) ??
        (/^[A-Za-z_]\w*$/.test(name) && name !== "__proto__"
          ? null
          : "A shell cannot set a variable of this name.");
      if (why) this.omissions.push({ source: text.with(`variable ${name}`), why });
      else if (!(CACHE.test(name) && WORKSPACE.test(text.value)) && !(name === "CI" && text.value === "true"))
        kept.set(name, text.with(readdressed(text.value, this.services, name)));
    }
    return kept;
  }

  /** The main job's variables are everyone's, unless a part of that job runs before one is set. */
  share({ env }: Reading): void {
    for (const [name, { value, file, at }] of this.usable(env)) {
      if (isComputed(value, file) || variableProblem(name, value)) continue;
      this.shared.set(name, value);
      this.lines.push({ key: "env", command: `${name}=${value}`, reason: at });
    }
  }

  private commandOf(part: Part, body: string): string {
    const own = [...this.usable(part.env)].filter(
      ([name, { value }]) => (this.shared.get(name) ?? "") !== value,
    );
    const settings = own.map(
      ([name, { value, file }]) =>
        `${name}=${isComputed(value, file) ? `"${value.replace(/["`\\]|\$\(/g, "\\$&")}"` : shellWord(value)}`,
    );
    const isOneCommand =
      part.state.length === 0 &&
      /^[\w./-]+(?: [^\n;&|$`]*)?$/.test(body) &&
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
    if (/^gradlew? /.test(only)) return { body, report: inFolder("**/build/test-results") };
    if (!isSingle || part.folder.startsWith("/")) return { body };
    const file = "../".repeat(part.folder ? part.folder.split("/").length : 0) + REPORT;
    if (/^pytest\b/.test(only)) return { body: `${body} --junitxml=${file}`, report: REPORT };
    if (/^(?:phpunit|pest|php artisan test)\b/.test(only))
      return { body: `${body} --log-junit ${file}`, report: REPORT };
    const name = /^(?:npm|pnpm|yarn|bun(?= run))(?: run)? ([\w:.-]+)$/.exec(body)?.[1];
    const script = name
      ? scriptsIn(this.repository, inFolder("package.json")).get(name)
      : /^(?:npm|bun) /.test(body)
        ? ""
        : only;
    const line = testLine(body, script ?? "", "");
    return line.report ? { body: line.command.replaceAll(REPORT, file), report: line.report } : { body };
  }

  private keyFor({ kind, name, folder, statements }: Part): string {
    const slug = (text: string): string =>
      text
        .toLowerCase()
        .match(/[a-z][a-z0-9]*/g)
        ?.filter((it) => !/^(?:run|npm|pnpm|yarn|npx|the|with|for|and|of)$/.test(it))
        .slice(0, 4)
        .join("-")
        .slice(0, 40) ?? "";
    const said = slug(name) || slug(statements[0]?.value.replace(/ -.*/s, "") ?? "");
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

  add(part: Part, key: string | null, { job }: Reading): void {
    const statements = part.statements
      .map(({ value }) => withoutRoot(readdressed(value, this.services)))
      .filter(Boolean);
    const fresh =
      key === "setup" ? statements.filter((it) => !this.written.has(`${part.folder}\0${it}`)) : statements;
    const identity = `${part.folder}\0${statements.join("\n")}`;
    if (fresh.length === 0 || this.written.has(identity)) return;
    for (const it of key === "setup" ? [...fresh, fresh.join("\n")] : [statements.join("\n")])
      this.written.add(`${part.folder}\0${it}`);
    const { body, report } =
      part.kind === "test"
        ? this.reporting(part, fresh.join("\n"), job.report)
        : { body: fresh.join("\n"), report: undefined };
    const title = [job.source.value, part.name.slice(0, 100)].filter(Boolean).join(": ");
    this.lines.push({
      key: key ?? this.keyFor(part),
      command: this.commandOf(part, body),
      ...(report && { report }),
      ...(part.advisory && !key && { advisory: true }),
      reason: `${part.statements[0]?.at}, ${title}`,
    });
  }
}

/** A second install by one of these would undo the first, or repeat it. */
const managerOf = ({ folder, reach }: Part): string | undefined =>
  reach.own
    .map((it) => /^(?:(npm|pnpm|yarn|bun|composer|bundle)(?: (?:ci|i|install))?(?: -\S+)*)$/.exec(it)?.[1])
    .map((it) => it && `${folder}\0${it}`)
    .find(Boolean);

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
  for (const reading of taken) {
    const lastInstall = reading.parts.findLastIndex(({ kind }) => kind === "install");
    const firstGate = reading.parts.findIndex(({ kind }) => !/install|prepare|other/.test(kind));
    for (const [index, part] of reading.parts.entries()) {
      if (part.kind === "install") {
        if (reading !== main && managerOf(part) && managers.has(managerOf(part))) continue;
        managers.add(managerOf(part));
        const keeping = part.statements.map((it) =>
          it.with(reading === main ? it.value : it.value.replace(/^uv sync\b/, "$& --inexact")),
        );
        writer.add({ ...part, statements: keeping }, "setup", reading);
      } else if (
        index < firstGate &&
        index < lastInstall &&
        !part.reach.own.some((it) => /sql|db\b|migrat/.test(it))
      )
        writer.add(part, "setup", reading);
      // Services are not there yet when setup runs, and a change may bring its own migrations.
      else if (index < firstGate && part.kind === "prepare") writer.add(part, "after_checkout", reading);
      else writer.add(part, part === floor ? "test" : null, reading);
    }
  }
  return writer;
}
