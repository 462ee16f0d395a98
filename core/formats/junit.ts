import { SaxesParser } from "saxes";
import { inert } from "./text.ts";

export interface TestCase {
  /** Its suites, class and name, as far as they differ. */
  name: string;
  status: "passed" | "failed" | "skipped";
  /** Why it failed. */
  message: string;
}

const MESSAGE_UNITS = 600;
/** What runners write where they have no name. */
const noName = new Set(["", "test", "pytest", "Mocha Tests"]);

/** The tests of a JUnit XML report. Null if it is none, or breaks off. */
export function readJunit(xml: string): TestCase[] | null {
  const cases: TestCase[] = [];
  const suites: string[] = [];
  let open: TestCase | null = null;
  let inFailure = false;
  let depth = 0;
  let isWhole = false;
  const parser = new SaxesParser();
  const explain = (text: string): void => {
    if (open && inFailure && !open.message.includes(text.trim()))
      open.message = `${open.message}\n${text.trim()}`.trim().slice(0, MESSAGE_UNITS);
  };
  // Runners copy a test's output into their reports, with characters that XML forbids.
  parser.on("error", () => {});
  parser.on(
    "opentag",
    ({ name: tag, attributes: { name = "", classname = "", status = "", message = "" } }) => {
      depth++;
      if (tag === "testsuite") suites.push(name);
      if (tag === "testcase") {
        const places = [...suites, classname].filter((place) => !noName.has(place));
        const isOff = /^(?:notrun|disabled|skipped)$/.test(status);
        open = {
          name: [...new Set([...places, name])].join(" > "),
          status: isOff ? "skipped" : "passed",
          message: "",
        };
        cases.push(open);
      }
      if (open && tag === "skipped" && open.status !== "failed") open.status = "skipped";
      // Node's runner gives a test that is marked as to do both a skip and its failure.
      if (open && (tag === "failure" || tag === "error") && open.status !== "skipped") {
        open.status = "failed";
        inFailure = true;
        explain(message);
      }
    },
  );
  parser.on("text", explain);
  parser.on("cdata", explain);
  parser.on("closetag", ({ name: tag }) => {
    inFailure = false;
    if (tag === "testsuite") suites.pop();
    if (tag === "testcase") open = null;
    isWhole = --depth === 0 && /^testsuites?$/.test(tag);
  });
  parser.write(inert(xml)).close();
  return isWhole && depth === 0 ? cases : null;
}
