import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { reservePort } from "../../../main/up/ports.ts";
import { component } from "../components.ts";
import { eventually } from "../waiting.ts";
import { giteaRepository } from "./repository.ts";

const PASSWORD = "only-for-tests-1";
const NOBODY = 65_534;

const configuration = (dir, port, user) => `RUN_USER = ${user}
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
SSH_CREATE_AUTHORIZED_KEYS_FILE = false
LFS_START_SERVER = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/** A real Gitea, with the same handle as the tests' GitHub. */
export async function startGitea() {
  const dir = mkdtempSync(join(tmpdir(), "gitea-"));
  const port = await reservePort();
  const url = `http://127.0.0.1:${port}`;
  // It refuses to run as root.
  const asRoot = process.getuid() === 0;
  const user = asRoot ? "nobody" : userInfo().username;
  writeFileSync(join(dir, "app.ini"), configuration(dir, port, user));
  if (asRoot) for (const path of [dir, join(dir, "app.ini")]) chownSync(path, NOBODY, NOBODY);
  const env = { PATH: "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin", HOME: dir, USER: user };
  const options = { cwd: dir, env, ...(asRoot && { uid: NOBODY, gid: NOBODY }) };
  const command = (words) => [
    component("gitea"),
    ["-c", join(dir, "app.ini"), "-w", dir, ...words.split(" ")],
  ];
  execFileSync(...command("migrate"), options);
  const admin = `--username keeper --password ${PASSWORD} --email keeper@example.test --must-change-password=false`;
  execFileSync(...command(`admin user create --admin ${admin}`), options);
  let server = null;
  async function serve() {
    server = spawn(...command("web"), { ...options, stdio: "ignore" });
    await eventually(async () => (await fetch(`${url}/api/healthz`)).ok);
  }
  async function halt() {
    server.kill("SIGKILL");
    await once(server, "exit");
  }
  await serve();

  const tokens = {};
  async function api(method, path, body, who = "owner") {
    const authorization =
      tokens[who] && !path.endsWith("/tokens")
        ? `token ${tokens[who]}`
        : `Basic ${btoa(`${who}:${PASSWORD}`)}`;
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }
  let minted = 0;
  const token = async ({ as, scopes = ["all"] }) =>
    (await api("POST", `/users/${as}/tokens`, { name: `token${++minted}`, scopes }, as)).sha1;
  tokens.keeper = await token({ as: "keeper" });
  for (const as of ["owner", "member", "stranger", "factory"]) {
    const person = {
      username: as,
      email: `${as}@example.test`,
      password: PASSWORD,
      must_change_password: false,
    };
    await api("POST", "/admin/users", person, "keeper");
    tokens[as] = await token({
      as,
      ...(as === "factory" && { scopes: ["write:repository", "write:issue"] }),
    });
  }

  const host = {
    kind: "gitea",
    url,
    dir,
    password: PASSWORD,
    tokens,
    token,
    api,
    /** The real thing needs no checking against a description. */
    violations: [],
    repository: (name, files, organization) => giteaRepository(host, name, files, organization),
    /** Starts it anew, with more in its app.ini. */
    async restart(sections) {
      await halt();
      appendFileSync(join(dir, "app.ini"), `\n${sections}`);
      await serve();
    },
    async stop() {
      await halt();
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return host;
}
