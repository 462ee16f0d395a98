import { execFileSync } from "node:child_process";
import { chownSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { newSshKey } from "../signing.ts";

/** Gives the server a key of its own, which it then signs merges with. */
export async function giveServerKey({ dir, restart }) {
  const key = newSshKey(dir);
  const { uid, gid } = statSync(dir);
  for (const path of [dirname(key.file), key.file, `${key.file}.pub`]) chownSync(path, uid, gid);
  await restart(`[repository.signing]
SIGNING_FORMAT = ssh
SIGNING_KEY = ${key.file}.pub
SIGNING_NAME = Gitea
SIGNING_EMAIL = gitea@example.test
MERGES = commitssigned
`);
  return key;
}

/** Adds a key to an account, and proves it in the settings as a person does. The API has no way to do the latter. */
export async function addVerifiedKey({ url, api, password }, login, key) {
  const body = { title: key.file.slice(-20), key: key.publicKey };
  const { fingerprint } = await api("POST", `/admin/users/${login}/keys`, body, "keeper");
  const cookies = new Map();
  async function visit(path, form) {
    const response = await fetch(url + path, {
      redirect: "manual",
      headers: { cookie: [...cookies].map((pair) => pair.join("=")).join("; ") },
      ...(form && { method: "POST", body: new URLSearchParams({ ...form, _csrf: cookies.get("_csrf") }) }),
    });
    for (const line of response.headers.getSetCookie()) cookies.set(...line.split(";")[0].split("="));
    return response.text();
  }
  await visit("/user/login", { user_name: login, password });
  const page = await visit(`/user/settings/keys?verify_ssh=${encodeURIComponent(fingerprint)}`);
  const [, input] = /echo -n (?:'|&#39;)(\w+)/.exec(page);
  const sign = ["-Y", "sign", "-n", "gitea", "-f", key.file];
  const signature = execFileSync("ssh-keygen", sign, { input, encoding: "utf8", stdio: "pipe" });
  await visit("/user/settings/keys", {
    type: "verify_ssh",
    title: "none",
    content: key.publicKey,
    fingerprint,
    signature,
  });
}
