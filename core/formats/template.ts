/// <reference path="./markdown-files.d.ts" />

/**
 * A prompt's file with its `{{names}}` filled in. The values are taken as they are, so they may hold such braces too.
 *
 * @example
 * fill("Run {{gates}}.\n", { gates: "test" }); // "Run test."
 */
export function fill(template: string, values: Record<string, string | number> = {}): string {
  const filled = template.replace(/\{\{(\w+)\}\}(\s*)/g, (_, name: string, space: string) => {
    if (!(name in values)) throw new Error(`The prompt has no value for {{${name}}}.`);
    return values[name] === "" ? "" : `${values[name]}${space}`;
  });
  return filled.trim();
}
