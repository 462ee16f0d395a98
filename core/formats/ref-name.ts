/** The rules of `git check-ref-format`, and no leading dash, which git would take for an option. */
export function isRefName(name: string): boolean {
  return (
    name.length <= 200 &&
    !/^[-+]|^@$|^HEAD$|\.$|\.\.|@\{|[\p{C}\s~^:?*[\\]/u.test(name) &&
    name.split("/").every((part) => part !== "" && !part.startsWith(".") && !part.endsWith(".lock"))
  );
}
