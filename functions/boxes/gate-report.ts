import { sourceOf } from "../../adapters/git/bundles.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { BoxSpec, Ending } from "../../core/contracts/boxes/box.ts";
import { limits } from "../../core/contracts/limits.ts";
import { readJunit } from "../../core/formats/junit.ts";
import { storable } from "../../core/formats/text.ts";
import type { TestReport } from "../../core/policy/gates/test-reports.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";

const DEEPEST_FOLDER = 8;
const READING_MS = 5 * 60_000;

/** A pattern as globs for `sh`, which knows neither braces nor `**`. */
function shellGlobs(pattern: string): string[] {
  const [whole, choices] = /\{([^{}]*,[^{}]*)\}|\*\*\/?/.exec(pattern) ?? [];
  if (whole === undefined) return [`./${pattern.replace(/[^\w*?[\]/.-]/gu, "\\$&")}`];
  const depths = Array.from({ length: DEEPEST_FOLDER + 1 }, (_, depth) => "*/".repeat(depth));
  const ways =
    choices?.split(",") ?? depths.map((folders) => (whole.endsWith("/") ? folders : `${folders}*`));
  return ways.flatMap((way) => shellGlobs(pattern.replace(whole, () => way)));
}

/** Shell that does something with each `$file` that is a report. A folder stands for the XML files in it. */
export function eachReport(patterns: string[], action: string): string {
  const globs = patterns.flatMap(shellGlobs).join(" ");
  const ifReport = `[ ! -f "$file" ] || case $(head -c 4096 "$file") in *"<testsuite"*) ${action};; esac`;
  return `for found in ${globs}; do for file in "$found" "$found"/*.xml; do ${ifReport}; done; done`;
}

function reportIn(output: Buffer, patterns: string[], secrets: string[]): TestReport {
  const [workspace = "", ...parts] = output.toString().split("\0\0\0");
  const files = new Map(
    parts.map((part) => [part.slice(0, part.indexOf("\0")), part.slice(part.indexOf("\0") + 1)]),
  );
  if (files.size === 0) return { problem: `it wrote no JUnit XML to ${patterns.join(" or ")}` };
  // Some runners name a test by its file's whole path, which differs from box to box.
  const shown = (text: string): string =>
    storable(redact(text.replaceAll(`${workspace.trim()}/`, ""), secrets));
  const cases = [];
  for (const [name, xml] of files) {
    const found = readJunit(xml);
    if (!found) return { problem: `its report ${shown(name.slice(2))} is not whole JUnit XML` };
    for (const { name, status, message } of found)
      cases.push({ name: shown(name), status, message: shown(message) });
  }
  return { cases };
}

/** Reads what a gate has written, with a command of its own in the same box. An ending means that it could not. */
export async function readReport(
  { box, mirror, forge }: ProjectPorts,
  at: { spec: BoxSpec; key: string; signal: AbortSignal },
  patterns: string[],
  secrets: string[],
): Promise<TestReport | Ending> {
  const key = `${at.key}-report`;
  const argv = [
    "sh",
    "-ec",
    `pwd -P; ${eachReport(patterns, `printf '\\0\\0\\0%s\\0' "$file"; cat "$file"`)}`,
  ];
  await box.start(
    at.spec,
    { key, argv, stdin: "", env: {}, timeoutMs: READING_MS, silenceMs: null },
    sourceOf({ mirror, forge }),
  );
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const item of box.follow(at.spec.id, key, at.signal)) {
    if ("ending" in item) {
      const { ending } = item;
      if (ending.end === "lost" || ending.end === "not_started") return ending;
      const isRead = ending.end === "exited" && ending.code === 0;
      return isRead
        ? reportIn(Buffer.concat(chunks), patterns, secrets)
        : { problem: "its report could not be read" };
    }
    if (item.stream !== "stdout") continue;
    bytes += item.data.length;
    if (bytes > limits.reportBytes)
      return { problem: `its report is over ${limits.reportBytes / 2 ** 20} MB` };
    chunks.push(item.data);
  }
  return { end: "lost" };
}
