import { servicesSchema } from "../../contracts/boxes/network.ts";
import { commandsIn } from "../../judging/shell-words.ts";
import { secretIn } from "../../policy/secrets/secrets.ts";
import { SECRET, UNKNOWN } from "./expressions.ts";
import type { CiService, Omission, Variables } from "./job.ts";
import {
  documentsOf,
  entriesOf,
  get,
  joined,
  listOf,
  type Repository,
  Text,
  textAt,
  valueAt,
  valuesOf,
  type Yaml,
} from "./source.ts";

// CI's service containers as the project's services. These share the box's network, so each is on localhost and under
// its name, but only at the port that it listens on.

type Fill = (text: string) => string;

const knownPorts: [image: RegExp, port: number][] = [
  [/postg|pgvector|timescale/, 5432],
  [/mysql|mariadb|percona/, 3306],
  [/redis|valkey/, 6379],
  [/mongo/, 27017],
  [/memcached/, 11211],
  [/rabbitmq/, 5672],
  [/elasticsearch|opensearch/, 9200],
  [/mssql/, 1433],
  [/minio/, 9000],
  [/clickhouse/, 8123],
  [/mailpit|mailhog/, 1025],
];

interface Declared {
  name: string;
  image: Text;
  /** As Docker takes them, such as `5433:5432`. */
  ports: string[];
  env: [string, string][];
  args: string[];
  ready: string;
}

function mappingOf(port: string): { outer: number; inner: number } {
  const [inner = 0, outer = inner] = port
    .split(":")
    .map((it) => Number.parseInt(it, 10))
    .reverse();
  return { outer, inner };
}

function serviceOf({ name: given, image, ports, env, args, ready }: Declared): CiService | Omission {
  const source = image.with(`service ${given}`);
  const leave = (why: string): Omission => ({ source, why, isNeeded: true });
  const mappings = ports.map(mappingOf);
  const port = knownPorts.find(([pattern]) => pattern.test(image.value))?.[1];
  const name = given
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^[^a-z]+/, "")
    .slice(0, 30);
  const service = {
    image: image.value,
    port: (mappings.find(({ inner }) => inner === port) ?? mappings[0])?.inner ?? port ?? 0,
    ...(env.length > 0 && { env: Object.fromEntries(env) }),
    ...(args.length > 0 && { args }),
    ...(ready && { ready }),
  };
  const all = JSON.stringify(service);
  if (/^docker:|dind/.test(image.value)) return leave("It is Docker itself, which a box has not.");
  if (SECRET.test(all) || secretIn(all, []))
    return leave("It needs a secret. Declare it with a throwaway password.");
  if (UNKNOWN.test(all) || !servicesSchema.safeParse({ [name]: service }).success)
    return leave("Its image, port or variables are not known. Declare it as a service of the project.");
  const moved = mappings.flatMap(({ outer, inner }) =>
    outer && outer !== inner ? [[`${outer}`, `${inner}`]] : [],
  );
  return {
    ...service,
    name,
    source,
    moved: [...moved, ...(name === given ? [] : [[given, name]])] as CiService["moved"],
  };
}

const pairsOf = (node: Yaml, fill: Fill): [string, string][] => [
  ...entriesOf(node).map(([key, it]): [string, string] => [key, fill(valueAt(it))]),
  ...valuesOf(node).flatMap((it): [string, string][] => {
    const [, key, value = ""] = /^(\w+)=(.*)$/s.exec(it) ?? [];
    return key ? [[key, fill(value)]] : [];
  }),
];

const wordsOf = (node: Yaml, fill: Fill): string[] =>
  node instanceof Text ? (commandsIn(fill(node.value))[0] ?? []) : valuesOf(node).map(fill);

/** What `job.services.NAME.ports` gives. */
export const portsOf = (node: Yaml, fill: Fill): Record<string, string> =>
  Object.fromEntries(
    valuesOf(get(node, "ports")).map((it) => [mappingOf(fill(it)).inner, `${mappingOf(fill(it)).inner}`]),
  );

function imageOf(node: Yaml, key: string, fill: Fill): Text {
  const image = textAt(node) ?? textAt(node, key) ?? new Text("", "", 0);
  return image.with(fill(image.value));
}

const optionValues = (options: string[], flag: RegExp): string[] =>
  options.flatMap((word, index) => {
    const [key = "", ...value] = word.split("=");
    return flag.test(key) ? value.join("=") || (options[index + 1] ?? "") : [];
  });

export function actionsService(name: string, node: Yaml, fill: Fill): CiService | Omission {
  const options = commandsIn(`docker ${fill(valueAt(node, "options")).replaceAll("\n", " ")}`)[0] ?? [];
  const image = imageOf(node, "image", fill);
  const more = optionValues(options, /^(?:-e|--env)$/).map((it) => image.with(it));
  return serviceOf({
    name,
    image,
    ports: valuesOf(get(node, "ports")).map(fill),
    env: [...pairsOf(get(node, "env"), fill), ...pairsOf(more, fill)],
    args: wordsOf(get(node, "cmd") ?? get(node, "command"), fill),
    ready: optionValues(options, /^--health-cmd$/)[0] ?? "",
  });
}

/** GitLab gives a service all of the job's variables. Only those that such images read are kept. */
export function gitlabService(node: Yaml, variables: Variables, fill: Fill): CiService | Omission {
  const image = imageOf(node, "name", fill);
  const path = image.value.replace(/[:@][^/]*$/, "");
  const family = /postg|pgvector|timescale/.test(path)
    ? "postgres|pg"
    : /mysql|mariadb/.test(path)
      ? "mysql|mariadb"
      : /[a-z]*(?=[^/]*$)/.exec(path.replace(/.*\//, ""))?.[0];
  const name = valueAt(node, "alias").split(/[\s,]/)[0] || path.replaceAll("/", "-");
  // GitLab finds the port in the image. Here, an address in a variable may tell it.
  const addresses = [...variables.values()].flatMap(({ value }) => [
    ...value.matchAll(/([\w-]{1,100}):(\d+)/g),
  ]);
  const isRead = new RegExp(`^(?:${family})_`, "i");
  const shared = [...variables].flatMap(([key, { value }]): [string, string][] =>
    isRead.test(key) ? [[key, value]] : [],
  );
  return serviceOf({
    name,
    image,
    ports: addresses.flatMap(([, host, port = ""]) => (host === name ? port : [])),
    env: [...shared, ...pairsOf(get(node, "variables"), fill)],
    args: wordsOf(get(node, "command"), fill),
    ready: "",
  });
}

function composeFiles(repository: Repository, folder: string, named: string[]): string[] {
  if (named.length > 0) return named.map((it) => joined(folder, it));
  const names = ["compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"];
  const main = names.map((it) => joined(folder, it)).find(repository.has);
  return main ? [main, main.replace(/\.ya?ml$/, ".override$&")] : [];
}

function composeServices(
  repository: Repository,
  folder: string,
  words: string[],
  at: Text,
): (CiService | Omission)[] | null {
  const up = words.indexOf("up");
  if (
    !/^docker[ -]compose /.test(words.join(" ")) ||
    up < 0 ||
    !words.some((it) => /^(?:-d|--detach|--wait)$/.test(it))
  )
    return null;
  const named = words.filter((_, index) => index < up && /^(?:-f|--file)$/.test(words[index - 1] ?? ""));
  const files = composeFiles(repository, folder, named).filter(repository.has);
  const declared = new Map<string, Map<string, Yaml>>();
  for (const file of files)
    for (const [name, node] of entriesOf(get(documentsOf(repository, file)[0], "services")))
      declared.set(name, new Map([...(declared.get(name) ?? []), ...entriesOf(node)]));
  if (declared.size === 0) return null;
  const dotenv = repository.text(joined(files[0] ?? "", "../.env")).matchAll(/^(\w+)=["']?(.*?)["']?$/gm);
  const values = new Map([...dotenv].map(([, key, value]) => [key, value]));
  const fill: Fill = (text) =>
    text.replace(/\$\$|\$(\w+)|\$\{(\w+)(?::?-([^}]*)|[^}]*)\}/g, (all, bare, key, fallback) =>
      all === "$$" ? "$" : values.get(bare ?? key) || fallback || "",
    );
  const wanted = words.slice(up + 1).filter((it) => declared.has(it));
  return (
    wanted.length > 0 ? wanted : [...declared.keys()].filter((it) => !get(declared.get(it), "profiles"))
  ).map((name) => {
    const node = declared.get(name);
    if (get(node, "build") || !get(node, "image"))
      return {
        source: at.with(`service ${name}`),
        why: "Compose builds its image, which needs Docker.",
        isNeeded: true,
      };
    return serviceOf({
      name,
      image: imageOf(node, "image", fill),
      ports: listOf(get(node, "ports")).map((it) =>
        fill(valueAt(it) || `${valueAt(it, "published")}:${valueAt(it, "target")}`),
      ),
      env: pairsOf(get(node, "environment"), fill),
      args: wordsOf(get(node, "command"), fill),
      ready: fill(
        valuesOf(get(node, "healthcheck", "test"))
          .join(" ")
          .replace(/^(?:CMD(?:-SHELL)? |NONE$)/, ""),
      ),
    });
  });
}

/** The service that `docker run -d` starts. With an option that is not known, the image cannot be told. */
function runService(words: string[], at: Text): CiService | Omission | null {
  if (words[0] !== "docker" || words[1] !== "run" || !words.some((it) => /^(?:-d|--detach)$/.test(it)))
    return null;
  const start = words.findIndex(
    (word, index) =>
      index > 1 &&
      !word.startsWith("-") &&
      !/^(?:-[ep]|--(?:env|publish|name|health-[a-z-]+))$/.test(words[index - 1] ?? ""),
  );
  const [options, image = "", args] = [words.slice(2, start), words[start], words.slice(start + 1)];
  const isPlain = options.every(
    (it) => !it.startsWith("-") || /^(?:-[dep]$|--(?:detach|rm|env|publish|name|health-))/.test(it),
  );
  if (start < 0 || !isPlain || words.some((it) => it.includes("*"))) return null;
  return serviceOf({
    name: optionValues(options, /^--name$/)[0] ?? image.replace(/.*\/|:.*/g, ""),
    image: at.with(image),
    ports: optionValues(options, /^(?:-p|--publish)$/),
    env: pairsOf(
      optionValues(options, /^(?:-e|--env)$/).map((it) => at.with(it)),
      String,
    ),
    args,
    ready: optionValues(options, /^--health-cmd$/)[0] ?? "",
  });
}

/** The services that a Docker command starts in the background, or null if the command is something else. */
export function startedServices(
  repository: Repository,
  folder: string,
  words: string[],
  at: Text,
): (CiService | Omission)[] | null {
  const one = runService(words, at);
  return one ? [one] : composeServices(repository, folder, words, at);
}

/** A text or a variable's value with CI's addresses of the services replaced by a box's. */
export function readdressed(text: string, services: CiService[], name = ""): string {
  const moves = new Map(services.flatMap(({ moved }) => moved));
  if (/PORT|HOST/i.test(name) && moves.has(text)) return moves.get(text) ?? text;
  return text.replace(
    /(?<=(?:localhost|127\.0\.0\.1):|(?:port|PORT)[= ]| -[pP] ?)\d+\b|(?<=@|:\/\/)[\w.-]+(?=[:/]|$)/g,
    (it) => moves.get(it) ?? it,
  );
}
