import { RE2JS } from "re2js";

// The expressions of GitHub's `${{ }}` and of GitLab's `rules`, which differ only in their operands.

/** A value that only the runner has. */
export class Unknown {
  constructor(readonly name: string) {}
}

export type Value = string | number | boolean | null | Unknown | Value[] | { [key: string]: Value };
export type Context = { [key: string]: Value };

/** An object with the key `*` stands for one with more keys than are known. Their values are unknown. */
export const partly = (name: string, known: Context = {}): Context => ({ ...known, "*": new Unknown(name) });

export const SECRET = /\$\{\{ (secrets\.[\w.-]+|github\.token) \}\}/;
export const UNKNOWN = /\$\{\{ ([^}]{0,300}) \}\}/;

const TOKEN =
  /\s*('(?:[^']|'')*'|"[^"]*"|\/(?:[^/\\]|\\.)+\/i?|\$\{?\w+\}?|-?\d+(?:\.\d+)?|[A-Za-z_][\w-]*|[=!<>]=|[=!]~|&&|\|\||\S)/gy;
const LEVELS = [["||"], ["&&"], ["==", "!=", "=~", "!~"], ["<", "<=", ">", ">="]];
const MOST_TOKENS = 1000;
const LONGEST_VALUE = 64 * 1024;

const isUnknown = (value: Value | undefined): value is Unknown => value instanceof Unknown;

function textOf(value: Value | undefined): string {
  if (isUnknown(value)) return `\${{ ${value.name} }}`;
  return typeof value === "object" && value ? JSON.stringify(value) : String(value ?? "");
}

const lower = (value: Value | undefined): string => textOf(value).toLowerCase();

function member(of: Value, key: Value): Value {
  if (isUnknown(key)) return key;
  const name = textOf(key);
  if (isUnknown(of)) return new Unknown(`${of.name}.${name}`);
  if (typeof of !== "object" || !of) return null;
  if (Array.isArray(of))
    return name === "*"
      ? of
      : /^\d+$/.test(name)
        ? (of[Number(name)] ?? null)
        : of.map((it) => member(it, key));
  const found = Object.keys(of).find((it) => it.toLowerCase() === name.toLowerCase());
  const value = found === undefined ? (of["*"] ? member(of["*"], key) : null) : (of[found] ?? null);
  const hidden = typeof value === "string" && (SECRET.exec(value) ?? UNKNOWN.exec(value));
  return hidden && hidden[0] === value ? new Unknown(hidden[1] ?? "") : value;
}

const functions: Record<string, (...values: Value[]) => Value> = {
  success: () => true,
  always: () => true,
  failure: () => false,
  cancelled: () => false,
  contains: (all, one) =>
    Array.isArray(all) ? all.some((it) => lower(it) === lower(one)) : lower(all).includes(lower(one)),
  startswith: (text, start) => lower(text).startsWith(lower(start)),
  endswith: (text, end) => lower(text).endsWith(lower(end)),
  format: (text, ...values) => textOf(text).replace(/\{(\d+)\}/g, (_, index) => textOf(values[index])),
  join: (all, between = ",") => [all].flat().map(textOf).join(textOf(between)),
  fromjson: (text) => JSON.parse(textOf(text)),
};

function matches(text: Value, pattern: Value): boolean {
  const [, source = "", flag] = /^\/(.*)\/(i?)$/s.exec(textOf(pattern)) ?? [];
  return RE2JS.compile(source, flag ? RE2JS.CASE_INSENSITIVE : 0)
    .matcher(textOf(text))
    .find();
}

function operate(operator: string, left: Value, right: Value): Value {
  if (operator === "&&") return isUnknown(left) ? right && (isUnknown(right) ? right : left) : left && right;
  // With `secrets.KEY || 'test'`, CI says what to use where the first is missing.
  if (operator === "||") return isUnknown(left) ? right || left : left || right;
  const unknown = [left, right].find(isUnknown);
  if (unknown) return unknown;
  if (operator.endsWith("~")) return matches(left, right) === (operator === "=~");
  const isNumeric = [left, right].some((it) => typeof it === "number" || typeof it === "boolean");
  const [a, b] = [left, right].map((it) => (isNumeric ? Number(it) : lower(it))) as [string, string];
  return (
    { "==": a === b, "!=": a !== b, "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b }[operator] ?? null
  );
}

/** Never throws: an expression that cannot be worked out is unknown. */
export function evaluate(expression: string, context: Context): Value {
  const tokens = [...expression.matchAll(TOKEN)].map(([, token = ""]) => token);
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;

  function operand(): Value {
    const token = tokens.shift() ?? "";
    if (token === "!") {
      const value = path();
      return isUnknown(value) ? value : !value;
    }
    if (token === "(") return closed(")");
    if (/^['"]./s.test(token)) return token.slice(1, -1).replaceAll("''", "'");
    if (/^\/./s.test(token)) return token;
    if (/^\$./.test(token)) return member(context, token.replace(/[${}]/g, ""));
    if (/^(?:-?\d|(?:true|false|null)$)/.test(token)) return JSON.parse(token);
    if (!/^\w/.test(token)) throw new SyntaxError(token);
    if (!take("(")) return member(context, token);
    const values: Value[] = [];
    while (!take(")")) {
      values.push(binary(0));
      take(",");
    }
    const call = Object.hasOwn(functions, lower(token)) && functions[lower(token)];
    // A whole context, as in `toJSON(secrets)`, is as unknown as its values.
    const given = values.map((it) => (Object.hasOwn(Object(it), "*") ? member(it, "ALL") : it));
    return given.find(isUnknown) ?? (call ? call(...values) : new Unknown(`${token}()`));
  }
  function closed(by: string): Value {
    const value = binary(0);
    if (!take(by)) throw new SyntaxError(by);
    return value;
  }
  function path(): Value {
    let value = operand();
    for (;;)
      if (take(".")) value = member(value, tokens.shift() ?? "");
      else if (take("[")) value = member(value, closed("]"));
      else return value;
  }
  function binary(level: number): Value {
    const operators = LEVELS[level];
    if (!operators) return path();
    let value = binary(level + 1);
    while (operators.includes(tokens[0] ?? ""))
      value = operate(tokens.shift() ?? "", value, binary(level + 1));
    return value;
  }

  try {
    const value = tokens.length <= MOST_TOKENS ? binary(0) : null;
    if (tokens.length === 0) return value;
  } catch {
    // Bad syntax, JSON or regular expression.
  }
  return new Unknown(/secrets\.\w+/.exec(expression)?.[0] ?? "an expression");
}

const EMBEDDED = /\$\{\{((?:[^}]|\}(?!\})){1,4000})\}\}/g;

/** A text with each `${{ }}` filled in, as far as its value is known. */
export function filledIn(text: string, context: Context): string {
  let room = LONGEST_VALUE;
  return text.replace(EMBEDDED, (_, expression) => {
    const value = room > 0 ? textOf(evaluate(expression, context)) : "";
    room -= value.length;
    return room > 0 ? value : textOf(new Unknown("a value over 64 KB"));
  });
}

/** Like `filledIn`, but a text that is one expression keeps its type, and `true` and `false` are booleans. */
export function typed(text: string, context: Context): Value {
  const [first] = text.matchAll(EMBEDDED);
  if (first?.[0] === text.trim()) return evaluate(first[1] ?? "", context);
  return /^(?:true|false)$/.test(text) ? text === "true" : filledIn(text, context);
}

/** Whether an `if` may hold. One that only the runner can decide may. */
export function mayHold(condition: string, context: Context): boolean {
  if (!condition.trim()) return true;
  return Boolean(evaluate(condition.replace(/\$\{\{|\}\}/g, " "), context));
}
