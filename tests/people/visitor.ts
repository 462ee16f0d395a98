import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";

export const PASSWORD = "lantern orchard gravel";

let visitors = 0;

/**
 * A browser without the pages: it keeps cookies, and comes through a proxy from an address of its own.
 * `fetch` would not send another Host.
 */
export function newVisitor(factory) {
  const cookies = new Map();
  const address = `192.0.2.${++visitors}`;

  async function open(method, path, body, more = {}) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const headers = { cookie, "x-forwarded-for": address, ...more };
    const sent = request(new URL(path, factory.url), { method, headers }).end(JSON.stringify(body));
    const [response] = await once(sent, "response");
    for (const line of response.headers["set-cookie"] ?? []) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return response;
  }

  async function send(...given) {
    const response = await open(...given);
    const { statusCode: status, headers } = response;
    const raw = await text(response);
    const body = headers["content-type"]?.includes("json") ? JSON.parse(raw) : {};
    return { status, headers, body, code: body.error?.code ?? "ok" };
  }

  const post = (path, body = {}, headers = {}) => send("POST", path, body, headers);
  return {
    address,
    cookies,
    post,
    get: (path, headers) => send("GET", path, undefined, headers),
    act: (name, input, headers) => post(`/api/v1/actions/${name}`, input, headers),
    signIn: (login, password = PASSWORD, headers = {}) => post("/auth/sign-in", { login, password }, headers),
    signInAgain: (password = PASSWORD) => post("/auth/sign-in-again", { password }),
    accept: (url, password = PASSWORD) =>
      post("/auth/invitation/accept", { token: new URL(url).hash.slice(1), password }),
    stream: (headers) => open("GET", "/api/v1/changes", undefined, headers),
  };
}

/** The browser of a person who has just accepted an invitation. */
export async function joined(factory, login, role) {
  const visitor = newVisitor(factory);
  const { code } = await visitor.accept((await factory.act("invitation.create", { login, role })).url);
  if (code !== "ok") throw new Error(`${login} could not join: ${code}`);
  return visitor;
}

/** The token of a new person. */
export async function tokenOf(factory, login, role, scope) {
  await factory.act("person.set", { login, role });
  return (await factory.act("token.create", { login, scopes: [scope] })).token;
}

export const bearer = (token) => ({ authorization: `Bearer ${token}` });

export const auditOf = async (factory, action) =>
  (await factory.act("audit.list", { limit: 1000 })).filter((entry) => entry.action === action);
