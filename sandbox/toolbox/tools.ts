import { existsSync } from "node:fs";
import type { BoxSpec } from "../../core/contracts/box.ts";

export type ToolName = BoxSpec["tools"][number];

/** As npm packages name it: `linux-x64`, `linux-arm64-musl`, `darwin-arm64`. */
export type Platform = string;

interface Tool {
  version: string;
  npmPackage(platform: Platform): string;
  /** The program's path in that package. */
  file: string;
}

export const tools: Record<ToolName, Tool> = {
  claude: {
    version: "2.1.358",
    npmPackage: (platform) => `@anthropic-ai/claude-code-${platform}`,
    file: "claude",
  },
};

/** The file by which a Linux system with musl is known, for a processor as Node names it. */
export function muslLoader(arch: string): string {
  return `/lib/ld-musl-${arch === "arm64" ? "aarch64" : "x86_64"}.so.1`;
}

export function platformName(os: string, arch: string, musl: boolean): Platform {
  return `${os}-${arch}${musl ? "-musl" : ""}`;
}

export function hostPlatform(): Platform {
  // A system with glibc, and so `ldconfig`'s cache, may have musl installed beside it.
  const musl = existsSync(muslLoader(process.arch)) && !existsSync("/etc/ld.so.cache");
  return platformName(process.platform, process.arch, musl);
}
