import { InvalidArgumentError } from "commander";

type Roles = Record<string, Record<string, string>>;

const keys = new Map([
  ["harness", "harness"],
  ["model", "model"],
  ["model-url", "modelUrl"],
  ["model-api", "modelApi"],
  ["credential", "credential"],
  ["command", "command"],
]);

const beforeKey = new RegExp(`,(?=(?:${[...keys.keys()].join("|")})=)`);

/**
 * Adds one `--role` to those before it. An empty one sets no role.
 *
 * @example
 * addRole("review:harness=codex,model=gpt-5.5"); // { review: { harness: "codex", model: "gpt-5.5" } }
 */
export function addRole(typed: string, earlier: Roles = {}): Roles {
  if (typed === "") return earlier;
  const [, role, list = ""] = /^([a-z_]+):(.*)$/s.exec(typed) ?? [];
  // A command may have commas of its own. In any other value, one starts a key that was mistyped.
  const pairs = list
    .split(beforeKey)
    .flatMap((pair) => (pair.startsWith("command=") ? pair : pair.split(",")));
  const settings = pairs.map((pair) => {
    const [, key = "", value] = /^([\w-]+)=(.+)$/s.exec(pair) ?? [];
    if (role && value && keys.has(key)) return [keys.get(key), value];
    throw new InvalidArgumentError(
      `Write it like review:harness=codex,model=gpt-5.5. The keys are ${[...keys.keys()].join(", ")}.`,
    );
  });
  return { ...earlier, [String(role)]: { ...earlier[String(role)], ...Object.fromEntries(settings) } };
}
