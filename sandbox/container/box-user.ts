import { buffer, text } from "node:stream/consumers";
import type { Container } from "dockerode";
import tar from "tar-stream";
import { gitConfig } from "../git/environment.ts";
import { unlessAbsent } from "./daemon.ts";
import { containerShell } from "./exec.ts";
import { boxUserId, paths } from "./layout.ts";

// Makes user 1000 an ordinary user of any image. It happens before any of the project's commands has run.

/** Owns the image's files, and has no capability. With the box's group, it can hand a folder to that group. */
const owner = `0:${boxUserId}`;

/** Folders that many programs share. Each entry in them counts by itself. */
const shared = [".local/share", ".local", ".cache", ".config"];

/** The agents' CLIs keep their state here, which has to be the box's own. */
const agentState = /(?:^|\/)\.?(?:claude|codex|kimi[\w-]*|opencode|agents|state|git)$/;

/** The programs in these folders are only launchers for what is in the other. */
const companions: Record<string, string> = { ".cargo": ".rustup", ".local/bin": ".local/lib" };

const listScript = `
IFS=:; set -- $PATH; IFS=' '; PATH=/usr/bin:/bin:$PATH
[ -d /tmp ] || mkdir -m 1777 /tmp
printf '%s\\n' "$@"
env | while IFS== read -r name value; do
  case $name in *HOME|*ROOT|*DIR|*PATH|*PREFIX|*ENV) printf '%s\\n' "$value" ;; esac
done
for folder; do ls -l "$folder/"; realpath "$folder" "$folder"/*; done 2>/dev/null`;

/** Whatever else is in a closed /root is closed before /root is opened, since it may be a credential. */
const openScript = `
PATH=/usr/bin:/bin:$PATH; kept=" $* "
open_only_kept() {
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    [ -e "$entry" ] && [ ! -L "$entry" ] || continue
    case $kept in
      *" $entry "*) ;;
      *" $entry/"*) open_only_kept "$entry" ;;
      *) chmod go-rwx "$entry" || exit ;;
    esac
  done
  chmod go+x "$1"
}
case $(stat -c %a /root) in *[1357]) ;; *) open_only_kept /root ;; esac
find "$@" -type d -perm -005 -exec chgrp ${boxUserId} {} + -exec chmod g+rwx {} +`;

const ownFoldersScript = `
cd "$1" && for entry in .[!.]* ${shared.map((folder) => `${folder}/*`).join(" ")}; do
  [ ! -d "$entry" ] || [ ! -w "$entry" ] || printf '%s\\n' "$entry"
done`;

const linkScript = `
cd "$1"; from=$2; shift 2
for entry; do
  [ ! -e "$from/$entry" ] || [ -e "$entry" ] || { mkdir -p "$(dirname "./$entry")"; ln -s "$from/$entry" "./$entry"; }
done`;

async function readRows(container: Container, path: string): Promise<string[][]> {
  const archive = await unlessAbsent(container.getArchive({ path }));
  let content = "";
  for await (const entry of archive?.pipe(tar.extract()) ?? []) content += await text(entry);
  return content.split("\n").flatMap((line) => (line ? [line.split(":")] : []));
}

/** Gives the user and the group a name, and the user HOME as its home. Returns the home that the image gave it. */
async function writeAccount(container: Container): Promise<string | undefined> {
  const id = String(boxUserId);
  const [users, groups] = [await readRows(container, "/etc/passwd"), await readRows(container, "/etc/group")];
  const name = [...users, ...groups].some(([taken]) => taken === "user") ? `user${id}` : "user";
  const account = users.find((row) => row[2] === id);
  const [imageHome] = account?.splice(5, 1, paths.home) ?? [];
  if (!account) users.push([name, "x", id, id, "", paths.home, "/bin/sh"]);
  if (!groups.some((row) => row[2] === id)) groups.push([name, "x", id, ""]);

  const archive = tar.pack();
  for (const [file, rows] of Object.entries({ "etc/passwd": users, "etc/group": groups }))
    archive.entry({ name: file, mode: 0o644 }, rows.map((row) => `${row.join(":")}\n`).join(""));
  archive.entry({ name: `${paths.home.slice(1)}/.gitconfig`, uid: boxUserId, gid: boxUserId }, gitConfig);
  archive.finalize();
  await container.putArchive(await buffer(archive), { path: "/" });
  return imageHome;
}

/** The folders under /root that the image's PATH, its variables or its programs' links lead into. */
function toolFolders(listing: string): string[] {
  const named = [...listing.matchAll(/(?<![\w./-])\/root\/([\w./@+-]+)/g)].flatMap(([, path = ""]) => {
    const depth = shared.find((folder) => path.startsWith(`${folder}/`))?.split("/").length ?? 0;
    const folder = path
      .split("/", depth + 1)
      .filter(Boolean)
      .join("/");
    return /^\.*$|\.\./.test(folder) || shared.includes(folder) ? [] : [folder, companions[folder] ?? folder];
  });
  return [...new Set(named)];
}

/** Programs look for their files under HOME, so it links to what the image has installed in another home. */
async function linkIntoHome(container: Container, from: string, folders: string[]): Promise<void> {
  const wanted = folders.filter((folder) => folder && !shared.includes(folder) && !agentState.test(folder));
  if (wanted.length > 0) await containerShell(container)(linkScript, [paths.home, from, ...wanted]);
}

/** Where a tool cannot be opened to the user, the command that needs it fails, and its card says why. */
export async function settleUser(container: Container): Promise<void> {
  const imageHome = await writeAccount(container);
  if (imageHome?.startsWith("/home/")) {
    const { stdout } = await containerShell(container)(ownFoldersScript, [imageHome]);
    await linkIntoHome(container, imageHome, stdout.toString().split("\n"));
  }
  const asOwner = containerShell(container, owner);
  const folders = toolFolders((await asOwner(listScript, [])).stdout.toString());
  if (folders.length === 0) return;
  await asOwner(
    openScript,
    folders.map((folder) => `/root/${folder}`),
  );
  await linkIntoHome(container, "/root", folders);
}
