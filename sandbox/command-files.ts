import { Readable } from "node:stream";
import { type BoxFile, type Command, filesStandIn } from "../core/contracts/boxes/box.ts";
import type { Home } from "./home-files.ts";
import { succeed } from "./shell.ts";

const empty = `set -e; rm -rf "$1" 2>/dev/null || { chmod -R u+rwx "$1"; rm -rf "$1"; }; mkdir -p "$1/attachments"`;

// The files travel as input for `git fast-import`, because git is the one archiver that every image has. The attributes
// keep a `.gitattributes` among them from changing the others' bytes.
const write = `export GIT_DIR="$2.$$"; trap 'rm -rf "$GIT_DIR"' EXIT
cd "$1"; git init -q --bare --template=; export GIT_WORK_TREE="$1"
mkdir "$GIT_DIR/info"; echo '* -text -ident -working-tree-encoding' >"$GIT_DIR/info/attributes"
git -c core.compression=0 fast-import --quiet --done; git read-tree files; git checkout-index --all --force`;

function* asImport(files: BoxFile[]): Generator<string | Buffer> {
  yield "commit refs/heads/files\ncommitter BeeverForge <> 0 +0000\ndata 0\n";
  for (const { path, base64, executable } of files) {
    const data = Buffer.from(base64, "base64");
    yield `M ${executable ? 100755 : 100644} inline ${path}\ndata ${data.length}\n`;
    yield Buffer.concat([data, Buffer.from("\n")]);
  }
  yield "done\n";
}

/** Writes a command's files into its box, and returns the command with their real folder in place of the stand-in. */
export async function withFiles({ shell, path, scratch }: Home, command: Command): Promise<Command> {
  const folder = `${path}/.beeverforge-files`;
  const ran = command.files?.length
    ? await shell(`${empty}\n${write}`, [folder, scratch], Readable.from(asImport(command.files)))
    : await shell(empty, [folder]);
  succeed(ran, "put the command's files into its box");
  const placed = (text: string): string => text.split(filesStandIn).join(folder);
  return {
    ...command,
    argv: command.argv.map(placed),
    stdin: placed(command.stdin),
    env: Object.fromEntries(Object.entries(command.env).map(([name, value]) => [name, placed(value)])),
  };
}
