import { hasKeyHeader } from "../../policy/secrets/keys.ts";
import { shapeIn } from "../../policy/secrets/shapes.ts";
import { byteLength } from "../text.ts";
import { type Problem, quoted } from "./problems.ts";

/** Linux refuses to start a program with a variable of 128 KB. */
const longestValue = 32 * 1024;

const inTheCommand = (name: string): string =>
  `Set it in the command that needs it, like this: test: ${name}=… npm test`;

/** Names that would take an agent past the gateway, a box past its proxy, or a gate past its shell. */
const reserved: readonly { names: RegExp; reason: string; remedy(name: string): string }[] = [
  {
    names: /^(?:(?:https?|all|no)_proxy|NODE_USE_ENV_PROXY)$/i,
    reason: "the project's network settings decide a box's proxy",
    remedy: () => "Remove it. If every box needs your own proxy, set it in the image.",
  },
  {
    names:
      /^(?:(?:ANTHROPIC|CLAUDE|CODEX|KIMI|OPENCODE)_|(?:OPENAI|OPENROUTER|MOONSHOT)_(?:API_KEY|API_BASE|BASE_URL)$|XDG_(?:CONFIG|DATA)_HOME$)/,
    reason: "agents read it, and the factory decides their model, key and settings",
    remedy: inTheCommand,
  },
  {
    names: /^PATH$/,
    reason: "it would hide the image's programs and the agent's",
    remedy: () => 'Extend it in the command that needs it, like this: test: PATH="$PWD/bin:$PATH" make test',
  },
  {
    names:
      /^(?:HOME|SHELLOPTS|BASHOPTS|BASH_ENV|BASHPID|GIT_(?:DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY))$|^BEEVERFORGE_/,
    reason: "the factory relies on it to run commands and collect their work",
    remedy: inTheCommand,
  },
];

function secretIn(name: string, value: string): string | null {
  if (hasKeyHeader(value)) return "a private key";
  // A host without a dot is a service beside the box, whose password guards nothing.
  return shapeIn(`${name}=${value.replace(/@[\w-]+(?![\w.-])/g, "@localhost")}`);
}

/** Says why a variable cannot stand under `env`, or returns null if it can. It never repeats the value. */
export function variableProblem(name: string, value: string): Omit<Problem, "line"> | null {
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    return {
      message: `${quoted(name)} cannot be the name of a variable.`,
      remedy: "Use letters, digits and _, with no digit first, like this: NODE_ENV: test",
    };
  }
  const rule = reserved.find(({ names }) => names.test(name));
  if (rule) return { message: `env cannot set ${name}, since ${rule.reason}.`, remedy: rule.remedy(name) };
  if (byteLength(value) > longestValue) {
    return {
      message: `env.${name} is longer than the limit of ${longestValue / 1024} KB.`,
      remedy: "Put the text into a file of the repository, and give its path.",
    };
  }
  const asCredential = `store it with beeverforge credential set ${name.toUpperCase()}, and name it in the project's --setup-credentials or --gate-credentials`;
  if (/\$\{\{.*\}\}/s.test(value)) {
    return {
      message: `env.${name} has a workflow's expression, which nothing fills in here.`,
      remedy: `Write the value itself. If it is a secret, ${asCredential}.`,
    };
  }
  const secret = secretIn(name, value);
  if (!secret) return null;
  return {
    message: `env.${name} looks like ${secret}, and agents and everyone with the repository can read env.`,
    remedy: `Remove it, ${asCredential}. If it was ever pushed, revoke it.`,
  };
}

/** Whether the author probably expects `$NAME` to be filled in. */
export const namesAVariable = (value: string): boolean => /(?<![\w$])\$\{?[A-Z_]{2}/.test(value);
