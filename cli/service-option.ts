import { InvalidArgumentError } from "commander";
import type { Service } from "../core/contracts/boxes/network.ts";

type Services = Record<string, Record<string, unknown>>;

const key = String.raw`image|port|ready|arg|(?:env|var)\.[\w.]+`;
const beforeKey = new RegExp(`,(?=(?:${key})=)`);
const pair = new RegExp(`^(${key})=(.*)$`, "s");

/**
 * Adds one `--service` to those before it. An empty one sets no service.
 *
 * @example
 * addService("redis:image=redis:7,port=6379"); // { redis: { image: "redis:7", port: 6379 } }
 */
export function addService(typed: string, earlier: Services = {}): Services {
  if (typed === "") return earlier;
  const [, name = "", list = ""] = /^([^:=]+):(.*)$/s.exec(typed) ?? [];
  const service = { ...earlier[name] };
  for (const item of list.split(beforeKey)) {
    const [, key, value = ""] = pair.exec(item) ?? [];
    if (!key || (key === "port" && !/^\d+$/.test(value))) {
      throw new InvalidArgumentError(
        "Write it like db:image=postgres:18,port=5432,env.POSTGRES_PASSWORD=test. The keys are image, port, ready, arg, env.NAME and var.NAME.",
      );
    }
    const group = key.startsWith("env.") ? "env" : key.startsWith("var.") ? "variables" : null;
    if (group) service[group] = { ...(service[group] as object), [key.slice(4)]: value };
    else if (key === "arg") service.args = [...((service.args as string[]) ?? []), value];
    else service[key] = key === "port" ? Number(value) : value;
  }
  return { ...earlier, [name]: service };
}

/** The value of `--service` that `addService` reads as this service. */
export function serviceOption(
  name: string,
  { image, port, env, args = [], ready, variables }: Service,
): string {
  const prefixed = (prefix: string, values: Record<string, string> = {}): string[] =>
    Object.entries(values).map(([key, value]) => `${prefix}.${key}=${value}`);
  const items = [
    `image=${image}`,
    `port=${port}`,
    ...prefixed("env", env),
    ...args.map((arg) => `arg=${arg}`),
    ...(ready ? [`ready=${ready}`] : []),
    ...prefixed("var", variables),
  ];
  return `${name}:${items.join(",")}`;
}
