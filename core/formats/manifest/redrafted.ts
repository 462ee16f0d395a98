import { type Document, parseDocument } from "yaml";
import { Refusal } from "../../contracts/refusal.ts";
import { plainText } from "../text.ts";
import { loadManifest } from "./manifest.ts";
import { isMapping, type Mapping, type Plain, readYaml } from "./yaml.ts";

// An agent's manifest may differ from the draft in how a box is set up and checked. The rest is policy, and is people's.

const GATES = ["validate", "validation"];
const OPEN = ["setup", "after_checkout", "env", ...GATES];

const mappingOf = (value: Plain | undefined): Mapping => (isMapping(value) ? value : {});
const without = (value: Plain | undefined, keys: string[]): Mapping =>
  Object.fromEntries(Object.entries(mappingOf(value)).filter(([key]) => !keys.includes(key)));
const componentsIn = (text: string): Mapping => mappingOf(mappingOf(readYaml(text).root).components);

function policyOf(text: string): Mapping {
  const components = Object.entries(componentsIn(text)).map(([name, it]) => [name, without(it, GATES)]);
  return {
    ...without(readYaml(text).root, [...OPEN, "version"]),
    components: Object.fromEntries(components),
  };
}

function changedPolicy(before: string, after: string): string[] {
  const [one, other] = [policyOf(before), policyOf(after)];
  return Object.keys({ ...one, ...other }).filter(
    (key) => JSON.stringify(one[key]) !== JSON.stringify(other[key]),
  );
}

/** The draft, with the proposal's setup, variables and gates and their comments. */
function spliced(draft: string, proposal: string): string {
  const [target, source] = [draft, proposal].map((it) => parseDocument(it, { schema: "failsafe" })) as [
    Document,
    Document,
  ];
  const ofComponents = Object.keys(componentsIn(draft))
    .filter((name) => source.hasIn(["components", name]))
    .flatMap((name) => GATES.map((key) => ["components", name, key]));
  for (const path of [...OPEN.map((key) => [key]), ...ofComponents]) {
    if (source.hasIn(path)) target.setIn(path, source.getIn(path, true));
    else if (target.hasIn(path)) target.deleteIn(path);
  }
  return target.toString({ lineWidth: 0 });
}

/**
 * What is taken of an agent's manifest, and the keys of it that are ignored. An invalid one is refused.
 *
 * @example
 * redrafted("validate: {test: a}", "validate: {test: b}\nmerge_policy: auto").ignored; // ["merge_policy"]
 */
export function redrafted(draft: string, given: string): { text: string; ignored: string[] } {
  const proposal = `${plainText(given).trimEnd()}\n`;
  loadManifest(proposal);
  const changed = changedPolicy(draft, proposal);
  if (changed.length === 0) return { text: proposal, ignored: [] };
  try {
    const text = spliced(plainText(draft), proposal);
    loadManifest(text);
    const given = mappingOf(readYaml(proposal).root);
    if (changedPolicy(draft, text).length === 0)
      return { text, ignored: changed.filter((key) => Object.hasOwn(given, key)) };
  } catch {
    // YAML's aliases can tie the two parts together.
  }
  throw new Refusal(
    "invalid",
    `It changes ${changed.join(", ")}, which only people may change.`,
    "Ask again.",
  );
}
