import type { Project } from "../../contracts/projects/project.ts";

const PUBLIC_NAME = /^(\*\.)?[a-z0-9.-]+(:\d+)?$/;

/**
 * The Content-Security-Policy of a preview's pages. Beyond their own origin they get HTTPS alone, which keeps them from
 * unguarded services on the visitor's machine and network. In a closed network mode they get only the project's hosts.
 */
export function previewPolicy(
  origin: string,
  { network, hosts }: Pick<Project, "network" | "hosts">,
): string {
  const listed = network === "restricted" ? hosts.filter((host) => PUBLIC_NAME.test(host)) : [];
  const beyond =
    network === "open" ? ["https:", "wss:"] : listed.flatMap((host) => [`https://${host}`, `wss://${host}`]);
  const sources = ["'self'", origin.replace(/^http/, "ws"), ...beyond].join(" ");
  return `default-src ${sources} data: blob: 'unsafe-inline' 'unsafe-eval'; form-action ${sources}; frame-ancestors 'self'`;
}
