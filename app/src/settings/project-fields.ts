import { firewallModes, networkModes } from "../../../core/contracts/boxes/network.ts";
import type { ProjectSettings } from "../../../core/contracts/projects/project.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";

export interface ProjectField {
  key: keyof ProjectSettings;
  label: string;
  hint?: string;
  /** Text if left out. An empty text is null, and a list is parted by commas or spaces. */
  kind?: "number" | "list" | "json" | "switch";
  /** The values to choose from, or the port whose kinds they are. */
  choices?: readonly string[] | string;
}

const NAMES = "Names of stored credentials";

export const projectFields: Record<string, ProjectField[]> = {
  Agent: [
    { key: "harness", label: "Harness", choices: "harness" },
    { key: "command", label: "Command", hint: "For the command harness" },
    { key: "model", label: "Model", hint: "Empty for the harness's own" },
    { key: "modelUrl", label: "Model address", hint: "Empty for the vendor's" },
    { key: "modelApi", label: "Model API", hint: "What a command speaks, so that it is metered" },
    { key: "credentials", label: "Credentials of every pass", kind: "list", hint: NAMES },
    {
      key: "roles",
      label: "Other agents for single roles",
      kind: "json",
      hint: 'Such as {"review": {"harness": "codex"}}',
    },
  ],
  Box: [
    { key: "box", label: "Box", choices: "box" },
    { key: "runner", label: "Box runner", hint: "An add-on's. Empty for this machine" },
    { key: "network", label: "Network", choices: networkModes },
    { key: "image", label: "Image", hint: "Empty for the default image" },
    { key: "dockerfile", label: "Dockerfile", hint: "A path in the repository, in place of an image" },
    {
      key: "hosts",
      label: "Allowed hosts",
      kind: "list",
      hint: "For a restricted network. For an open one, ports such as host.docker.internal:5432",
    },
    {
      key: "firewall",
      label: "Firewall",
      choices: firewallModes,
      hint: "Optional runs open boxes even where Docker cannot set it",
    },
    { key: "cpus", label: "CPUs", kind: "number" },
    { key: "memoryMb", label: "Memory in MB", kind: "number" },
    { key: "processes", label: "Processes", kind: "number" },
    { key: "diskMb", label: "Disk in MB", kind: "number", hint: "The most that a box may write" },
    { key: "setupCredentials", label: "Credentials of setup", kind: "list", hint: NAMES },
    { key: "gateCredentials", label: "Credentials of gates", kind: "list", hint: NAMES },
    {
      key: "services",
      label: "Services",
      kind: "json",
      hint: 'Such as {"db": {"image": "postgres:18", "port": 5432}}',
    },
  ],
  Roles: [
    {
      key: "diagnosis",
      label: "Diagnose stopped jobs",
      kind: "switch",
      choices: ["on", "off"],
      hint: "The tech-lead explains them without being asked",
    },
    {
      key: "productRole",
      label: "Product role",
      kind: "switch",
      choices: ["on", "off"],
      hint: "Turns wishes into requirements and cards",
    },
    { key: "roleMaxCostUsd", label: "Most for one of their passes, in USD", kind: "number" },
  ],
  Repository: [
    { key: "repo", label: "Repository" },
    { key: "forge", label: "Forge", choices: "forge" },
    { key: "forgeUrl", label: "Forge address" },
    { key: "forgeCredential", label: "Forge credential", hint: "Empty for the usual name" },
    { key: "githubApp", label: "GitHub App ID", hint: "The credential is then its private key" },
    { key: "mergeMethod", label: "Merge method", choices: ["", "squash", "merge", "rebase"] },
    {
      key: "maxWaitingPullRequests",
      label: "Waiting pull requests",
      kind: "number",
      hint: "Pickup stops at this many",
    },
    { key: "ignoreCommentsFrom", label: "Ignore comments from", kind: "list", hint: "Accounts of programs" },
    { key: "ciLogHosts", label: "Other hosts with CI logs", kind: "list" },
  ],
  Tracker: [
    { key: "tracker", label: "Tracker", choices: "tracker" },
    { key: "trackerRepo", label: "Repository of the issues", hint: "If it is not that of the code" },
    { key: "trackerUrl", label: "Tracker address" },
    { key: "trackerCredential", label: "Tracker credential" },
  ],
};

export const allFields = Object.values(projectFields).flat();

export function textOf({ key, kind }: ProjectField, project: ProjectSettings): string {
  const value = project[key] ?? "";
  if (kind === "switch") return value ? "on" : "off";
  if (kind === "json") return Object.keys(value).length > 0 ? JSON.stringify(value, null, 2) : "";
  return Array.isArray(value) ? value.join(", ") : String(value);
}

/** The catalog checks what comes of it. */
export function settingOf({ key, kind }: ProjectField, typed: string): unknown {
  const text = typed.trim();
  if (kind === "list") return text.split(/[\s,]+/).filter(Boolean);
  if (kind === "switch") return text === "on";
  if (kind === "number") return text ? Number(text) : null;
  if (kind !== "json") return text || null;
  try {
    return JSON.parse(text || "{}");
  } catch {
    throw new Refusal("invalid", "This is not JSON.", "Write it like the example, or leave it empty.").at(
      key,
    );
  }
}
