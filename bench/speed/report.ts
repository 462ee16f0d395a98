import { cpus } from "node:os";
import { afterAll } from "vitest";

export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 15);

const lines = [];

export const ratio = (a, b) => `${(a / b).toFixed(2)} times`;

/** Prints a result at once, and again among all the file's results. */
export function report(measure, figure, met) {
  lines.push(`${met ? "met   " : "MISSED"}  ${measure}: ${figure}`);
  console.log(lines.at(-1));
}

/** Adds a line under the last result. */
export const remark = (text) => lines.push(`          ${text}`);

afterAll(() =>
  console.log(
    `\n${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}\n${lines.join("\n")}`,
  ),
);
