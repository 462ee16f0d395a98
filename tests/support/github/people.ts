import { shaped } from "./description.ts";

export const BOT = "beeverforge[bot]";

/** Everyone's role on every repository. Repositories are private, so other logins see none. */
export const ROLES = { owner: "admin", member: "write", stranger: "read", factory: "write" };

const LOGINS = [...Object.keys(ROLES), BOT];

export const canWrite = (login) => ["admin", "write"].includes(ROLES[login]) || login === BOT;

export const userView = (login) =>
  login
    ? shaped("simple-user", { login, id: LOGINS.indexOf(login) + 1, type: login === BOT ? "Bot" : "User" })
    : null;

/** The association says nothing about write access: a collaborator may only be able to read. */
export const authorView = (login) => ({
  user: userView(login),
  author_association: login === "owner" ? "OWNER" : ROLES[login] ? "COLLABORATOR" : "NONE",
});
