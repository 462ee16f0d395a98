import { spawn } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Failure, found } from "./common.ts";
import { GIT_ENV } from "./git.ts";
import { pushRefusal } from "./merging.ts";
import { canWrite } from "./people.ts";
import { callerOf, permits, visibleRepository } from "./tokens.ts";

const HOOKS = fileURLToPath(new URL("hooks", import.meta.url));

function authorize(site, { url, token }, slug) {
  const caller = callerOf(site, token);
  const repo = found(visibleRepository(site, caller, slug), "Repository not found.");
  const isAllowed = url.href.endsWith("git-receive-pack")
    ? canWrite(caller.login) && permits(caller, "contents=write")
    : permits(caller, "contents=read");
  if (!isAllowed) throw new Failure(403, "Write access to repository not granted.");
  return { caller, repo };
}

/** Git's smart HTTP, by `git http-backend`. */
export async function answerGit(site, request) {
  const { method, url, headers, bytes } = request;
  const [, slug = "", rest] =
    /^\/([^/]+\/[^/]+?)(?:\.git)?(\/info\/refs|\/git-\w+-pack)$/.exec(url.pathname) ?? [];
  let caller = null;
  let repo = null;
  try {
    found(slug);
    ({ caller, repo } = authorize(site, request, slug));
  } catch ({ reply, message }) {
    const headers = { "content-type": "text/plain", "www-authenticate": 'Basic realm="GitHub"' };
    return { status: reply.status, headers, body: message };
  }
  const mayEditWorkflows = caller.scopes?.includes("workflow") ?? permits(caller, "workflows=write");
  const backend = spawn("git", ["-c", `core.hooksPath=${HOOKS}`, "http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      ...GIT_ENV,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: headers["git-protocol"],
      PATH_TRANSLATED: repo.bare.path + rest,
      REQUEST_METHOD: method,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: headers["content-type"],
      HTTP_CONTENT_ENCODING: headers["content-encoding"],
      REMOTE_USER: caller.login,
      MAIN_REFUSAL: pushRefusal(repo, caller.login),
      MAY_EDIT_WORKFLOWS: `${mayEditWorkflows}`,
    },
  });
  backend.stdin.on("error", () => {}).end(bytes);
  const output = await buffer(backend.stdout);
  const split = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, split).toString().split("\r\n");
  const { Status = "200", ...given } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers: given, body: output.subarray(split + 4) };
}
