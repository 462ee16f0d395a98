import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Shell that prints a verdict. */
export const says = (answer) => `cat <<'VERDICT'\n${JSON.stringify(answer)}\nVERDICT`;

/**
 * A scripted agent for the `command` harness in `process` boxes: shell for each role. There, `$N` counts the
 * role's passes from 1, `$PROMPT` is a file with the prompt, and `hold NAME` waits for `release(NAME)`.
 */
export function createAgent(dir, roles) {
  mkdirSync(dir, { recursive: true });
  const lines = (name) =>
    existsSync(join(dir, name)) ? readFileSync(join(dir, name), "utf8").trim().split("\n") : [];
  const script = `DIR='${dir}'
hold() { echo $$ >"$DIR/$1.pid"; while [ ! -e "$DIR/$1.released" ]; do sleep 0.1; done; }
echo "$BEEVERFORGE_ROLE" >>"$DIR/launches"
N=$(grep -c "^$BEEVERFORGE_ROLE$" "$DIR/launches")
PROMPT="$DIR/$BEEVERFORGE_ROLE-$N.prompt"
cat >"$PROMPT.$$"; cp "$PROMPT.$$" "$PROMPT"; PROMPT="$PROMPT.$$"
case "$BEEVERFORGE_ROLE" in
${Object.entries(roles)
  .map(([role, shell]) => `${role})\n${shell}\n;;`)
  .join("\n")}
esac
`;
  writeFileSync(join(dir, "agent.sh"), script);
  return {
    dir,
    command: `exec sh '${join(dir, "agent.sh")}'`,
    /** The role of every pass that was launched, in order. */
    launches: () => lines("launches"),
    prompt: (role, n = 1) => readFileSync(join(dir, `${role}-${n}.prompt`), "utf8"),
    /** The process id of the agent that is at `hold NAME`, once one is. */
    holding: (name) => Number(lines(`${name}.pid`)[0]),
    release: (name) => writeFileSync(join(dir, `${name}.released`), ""),
  };
}
