import { secretIn } from "../../policy/secrets/secrets.ts";
import { rewritesFiles } from "../rewriting.ts";
import { anyOf, type Kind, NOISE, RUNNER } from "./commands.ts";
import { deploys, isNamedDeploy, REPORTS } from "./deploying.ts";
import { SECRET, UNKNOWN } from "./expressions.ts";
import type { Omission, Step, Variables } from "./job.ts";
import type { Reach } from "./reach.ts";

// Why a statement of CI's cannot be part of a manifest.

/** What a box lacks. */
const barriers: [command: RegExp, why: string][] = [
  [
    anyOf(
      /^(?:sudo|su|apt|apt-get|apt-key|add-apt-repository|dpkg|apk|yum|dnf|zypper|pacman|brew|snap|systemctl|service|sysctl|locale-gen|useradd|adduser|docker-php-ext-\w+|pecl)(?: |$)/,
      /^(?:cp|mv|ln|install|tar|curl|wget|chmod|mkdir|tee) .*[ =]\/(?:usr|etc|opt)\b|--install-dir=\/usr/,
    ),
    "It needs root. If the gates need what it installs or starts, put that in the image or in a service.",
  ],
  [/^(?:docker|docker-compose|podman|buildah|kind|minikube|cross) /, "It needs Docker, which a box has not."],
  [/^git (?:checkout|switch) (?!-- |-f|\.)/, "It leaves the commit that is being checked."],
];
const FORGE = /^(?:gh|glab|tea) |^git (?:fetch|pull)\b/;

/** An agent runs the gates too, and these would take its work away. */
const DISCARDS = /^git (?:checkout (?:-- |-f|\.)|reset --hard|restore|clean|stash)/;
const rewrites = (command: string): boolean =>
  rewritesFiles(command) || /^(?:pre-commit|prek) run|^go mod tidy(?!.*-diff)/.test(command);
export const COMPARES =
  /\bgit (?:--no-pager )?(?:diff\b.{0,80}--(?:exit-code|quiet)|status (?:--porcelain|-s))/;

export const BROWSER =
  /e2e|end-to-end|playwright|cypress|puppeteer|selenium|webdriver|\bwdio\b|nightwatch|testcafe|test:system|\bdusk\b|browser[ -]tests?|tests?[:_-]browser/i;
/** Tests that may call a real service. */
export const LIVE = /\b(?:live|integration|smoke|acceptance|remote|staging|prod\w*)\b|https?:/i;
export const FOR_BROWSER = "It is for browser or end-to-end tests, which are not the unit tests.";
export const DEPLOYING = "It deploys or publishes.";
export const REWRITING = "It rewrites files, and a gate only checks.";

const isForBrowser = (command: string): boolean =>
  !/^(?:pip|uv|npm i|rm|mkdir|echo|grep|egrep|tsc|\w*lint|prettier)/.test(command) &&
  BROWSER.test(command.replace(/ --?\S*(?:exclude|ignore|skip)\S*(?: [^-]\S*)?| -x \S+|(?:not |!)\S+/gi, ""));

const RUNNER_VARIABLE =
  /\$\{?((?:GITHUB|GITEA|FORGEJO|RUNNER|GITLAB|CI)_(?!WORKSPACE|PROJECT_DIR)\w+)(?!\w|(?<=\{\w+)[:-])/;
export const SECRET_NAME = /TOKEN|SECRET|PASSWORD|_KEY|CREDENTIALS|_(?:PASS|PAT|DSN|AUTH)$/;
/** A login that is written out in a command, for a host that is not beside the box. */
const LOGIN =
  /^(?!.*(?:localhost|127\.0\.0\.1))(?:(?:curl|wget)\b.*?(?: (?:-u|--user) ["']?[\w.@-]+:|\b(?:Bearer|Basic|token:?) )|.*?_authToken[ =]["']?)[\w+/.-]{8}/im;
export const HOLDS_SECRET = "It seems to hold a secret.";
/** Tokens that only raise a rate limit, fill a cache or upload coverage. */
export const OPTIONAL_SECRET =
  /github[._]token|codecov|coveralls|turbo|nx_cloud|develocity|gradle_enterprise/i;

/** Why a variable or a statement cannot be written down, if it cannot. */
export function lackOf(text: string): string | null {
  const secret = SECRET.exec(text)?.[1];
  if (secret) return `It needs the secret ${secret.replace("secrets.", "")}.`;
  if (LOGIN.test(text) || secretIn(text.replace(/@[\w-]+(?![\w.-])/g, "@localhost"), [])) return HOLDS_SECRET;
  const unknown = UNKNOWN.exec(text)?.[1] ?? RUNNER_VARIABLE.exec(text)?.[1];
  return unknown ? `It needs ${unknown}, which only the runner has.` : null;
}

export interface Candidate {
  text: string;
  kind: Kind;
  reach: Reach;
  step: Step;
  /** The job's variables and the step's. */
  env: Variables;
}

/** The variables that a script reads and has no default for. */
export const variablesIn = (script: string): string[] =>
  [...script.matchAll(/\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)(?![\w:-])/g)].map(
    ([, bare, braced = ""]) => bare ?? braced,
  );

/** A secret or a value of the runner's that the statement gets through a variable. */
function lackThrough({ text, kind, reach, step, env }: Candidate): string | null {
  const heldBy = (name: string): string => env.get(name)?.value ?? "";
  const mayGoWithout = (name: string): boolean =>
    OPTIONAL_SECRET.test(heldBy(name)) && !/other|check/.test(kind);
  // An earlier step may have fetched it, as from a vault.
  const isSecret = (name: string): boolean =>
    SECRET.test(heldBy(name)) || (SECRET_NAME.test(name) && heldBy(name).includes("{{ steps."));
  const given = [...step.env.keys(), ...reach.scripts.flatMap(({ text }) => variablesIn(text))];
  const needed = [...variablesIn(text), ...given.filter((it) => isSecret(it) && !mayGoWithout(it))];
  // GitLab's secrets are variables that the file does not set.
  const unset = variablesIn(text).find(
    (name) =>
      SECRET_NAME.test(name) &&
      !env.has(name) &&
      !step.scripts.some(({ value }) => value.includes(`${name}=`)),
  );
  return (
    needed.map((name) => lackOf(heldBy(name))).find(Boolean) ??
    (unset ? `It needs the secret ${unset}.` : null)
  );
}

const ONLY_CHANGED =
  /^nx affected|^(?:jest|vitest|turbo|lerna) (?:.* )?--(?:only-?changed|changed|affected|since)/i;

/** Why tests would always pass as a gate, if they would. */
function hollownessOf({ text, reach, step }: Candidate): string | null {
  const isScript = /^(?:npm|pnpm|yarn)(?: run)? [\w:-]+(?: --if-present)?$/.test(text);
  const isKnown = reach.reached.length > 0 || text.includes("--if-present");
  if (isScript && isKnown && reach.reached.every((it) => NOISE.test(it)))
    return "Its script is missing or a placeholder, so it tests nothing.";
  if (reach.reached.some((it) => ONLY_CHANGED.test(it)))
    return "Its script tests only what changed, so its gate might test nothing.";
  const isOnlyAsked =
    /^if (?!(?:! )?(?:\[|test |command |grep ))/.test(text) &&
    !step.scripts.some(({ value }) => /\b(?:exit (?!0)|false\b)/.test(value));
  return isOnlyAsked ? "The step goes on if the tests fail, so its gate could not fail." : null;
}

export function obstacleTo(candidate: Candidate, hasDeployed: boolean): Omit<Omission, "source"> | null {
  const { text, kind, reach, step } = candidate;
  const all = [...reach.own, ...reach.reached];
  if (reach.own.some((it) => REPORTS.test(it))) return { why: "It sends a report to an outside service." };
  if (all.some(deploys) || isNamedDeploy(step.name, kind)) return { why: DEPLOYING, deploys: true };
  const isAboutCode =
    /install|typecheck|format|lint/.test(kind) || (kind === "test" && !LIVE.test(`${text} ${step.name}`));
  if (hasDeployed && !isAboutCode) return { why: "It follows a step that deploys, publishes or logs in." };
  const lack = lackOf(text) ?? lackOf(step.folder) ?? lackThrough(candidate);
  if (lack) return { why: lack, isNeeded: kind === "install" };
  const hollowness = kind === "test" && hollownessOf(candidate);
  if (hollowness) return { why: hollowness };

  // A script that runs the tests itself may format first, or use Docker in a case that CI does not meet. The proof tells.
  const runners = reach.reached.filter((it) => RUNNER.test(it));
  const decisive = runners.length > 0 ? [...reach.own, ...runners] : all;
  const barrier = barriers.find(([pattern]) => decisive.some((it) => pattern.test(it)));
  if (barrier) return { why: barrier[1], isNeeded: kind !== "test" };
  if (decisive.some((it) => FORGE.test(it)))
    return { why: "It needs access to the forge, which a box has not." };
  const isCompared = [
    ...reach.scripts.map(({ text }) => text),
    ...step.scripts.map(({ value }) => value),
  ].some((it) => COMPARES.test(it));
  const changes = !/install|prepare|build/.test(kind) && !isCompared && decisive.some(rewrites);
  if (changes || decisive.some((it) => DISCARDS.test(it))) return { why: REWRITING };
  const isNamed = BROWSER.test(step.name) && !/unit/i.test(step.name);
  if (
    kind === "test"
      ? isNamed || all.some(isForBrowser)
      : /install|other/.test(kind) && reach.own.some(isForBrowser)
  )
    return { why: FOR_BROWSER };
  const shell = reach.programs.find((it) => /^(?:zsh|fish|pwsh)$/.test(it));
  return shell ? { why: `It needs ${shell}, which few images have.` } : null;
}
