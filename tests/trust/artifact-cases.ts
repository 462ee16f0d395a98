import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { png } from "../support/images.ts";

export const shot = png(40, 30);
export const writesShot = (path) => `echo ${shot.toString("base64")} | base64 -d >${path}`;

export const fetchFile = (factory, url, token = factory.token()) =>
  fetch(factory.url + url, { headers: { authorization: `Bearer ${token}` } });
export const contentOf = async (factory, { url }) =>
  Buffer.from(await (await fetchFile(factory, url)).arrayBuffer());
export const runsOf = async (card) => (await card.act("card.artifacts")).runs;
export const pathsOf = ({ files }) => files.map(({ path }) => path);
const leftOutOf = ({ leftOut }) =>
  Object.fromEntries(leftOut.map(({ why, paths }) => [why, paths.toSorted()]));

/** What has to hold in every kind of box. `settings` choose the kind, and an agent that writes `hello.txt`. */
export function artifactCases(factory, settings = {}) {
  async function gated(validate, { manifest, files, more } = {}) {
    const shop = await factory.project({
      manifest: { validate, ...manifest },
      files,
      settings: { ...settings, ...more },
    });
    const card = await shop.card();
    const job = await card.waitsOn("merge");
    return { card, job, runs: await runsOf(card) };
  }

  test("globs mean what they do elsewhere, and find ignored files and those in other repositories", async () => {
    const command = `mkdir -p out/deep/.hidden 'app/[id]' logs/old nested; git init -q nested
${writesShot("out/deep/.hidden/shot.dat")}
for name in "out/it's \\"quoted\\" \\$(id).txt" out/-rf out/größe.txt 'app/[id]/page.html' logs/old/a.log logs/b.txt nested/c.log v1.a v1.d; do echo "$name" >"$name"; done
: >out/empty`;
    const artifacts = ["/out/", "*.{log,trace}", "app/[id]", "v?.[a-c]", "**/typo"];
    const { job, runs } = await gated(
      { test: "true" },
      {
        files: { ".gitignore": "out\n*.log\n" },
        manifest: { components: { web: { path: "hello.txt", validate: { e2e: { command, artifacts } } } } },
      },
    );
    expect(runs).toMatchObject([
      { gate: "web/e2e", key: job.gates[1].key, commit: job.head, passed: true, problem: null },
    ]);
    const [run] = runs;
    const texts = [
      `out/it's "quoted" $(id).txt`,
      "out/-rf",
      "out/größe.txt",
      "app/[id]/page.html",
      "logs/old/a.log",
      "nested/c.log",
      "v1.a",
    ];
    const kept = await Promise.all(
      run.files.map(async (file) => [file.path, await contentOf(factory, file)]),
    );
    expect(Object.fromEntries(kept)).toEqual({
      ...Object.fromEntries(texts.map((path) => [path, Buffer.from(`${path}\n`)])),
      "out/deep/.hidden/shot.dat": shot,
      "out/empty": Buffer.alloc(0),
    });
    expect(run.files.filter((file) => file.isPicture).map(({ path }) => path)).toEqual([
      "out/deep/.hidden/shot.dat",
    ]);
    expect(leftOutOf(run)).toEqual({ "No file matches": ["**/typo"] });
  });

  test("nothing outside the workspace is read, and what is left out is said", async () => {
    const command = `mkdir -p out "$HOME/outside/deep"; echo private | tee "$HOME/outside/file" >"$HOME/outside/deep/file"
ln -s "$HOME/outside/file" out/file; ln -s "$HOME/outside" out/folder; ln -s "$HOME/outside" linked
ln -s /dev/zero out/zero; ln -s . out/loop; mkfifo out/fifo
git init -q out; truncate -s 1T out/sparse
for name in 'new\\nline' 'escape\\033[2J' 'gnp.\\342\\200\\256exe' 'latin\\344'; do echo x >"out/$(printf "$name")"; done
echo fine >out/fine`;
    const artifacts = ["out", "linked/deep/*", ".git/config", "/etc/passwd", "..\\home"];
    const { runs } = await gated({ test: { command, artifacts } });
    expect(pathsOf(runs[0])).toEqual(["out/fine"]);
    expect(leftOutOf(runs[0])).toEqual({
      "Links are not followed": ["linked", "out/file", "out/folder", "out/loop", "out/zero"],
      "Not a regular file": ["out/fifo"],
      "Over 20 MB": ["out/sparse"],
      "The name is too long, is not UTF-8, or has a control character": [
        "out/escape‹U+001B›[2J",
        "out/gnp.‹U+202E›exe",
        "out/latin\ufffd",
        "out/new‹U+000A›line",
      ],
      "Git's own folder is not read": [".git/config"],
      "Outside the workspace": ["..\\home"],
      "No file matches": ["/etc/passwd"],
    });
  });

  test("only what the gate itself wrote counts, and nothing is deleted to know that", async () => {
    const first = "echo 1 | tee out/earlier out/again out/restored source >out/linked";
    const second = `test -f out/earlier; grep -q kept out/committed; grep -q kept out/restored
echo 1 >out/again; echo new >out/snapshot; cp -p README.md out/copy; ln source out/hard
echo new >out/built; ln out/built out/built-too`;
    const { runs } = await gated(
      { build: { command: first, artifacts: "out/e*" }, test: { command: second, artifacts: "out" } },
      { files: { "out/committed": "kept", "out/restored": "kept", "out/snapshot": "old" } },
    );
    expect(runs.map(pathsOf)).toEqual([
      ["out/earlier"],
      ["out/again", "out/built", "out/built-too", "out/copy", "out/snapshot"],
    ]);
    expect(leftOutOf(runs[1])).toEqual({
      "Not written by this run of the gate": ["out/committed", "out/earlier", "out/linked", "out/restored"],
      "A hard link to a file that the gate did not write": ["out/hard"],
    });
  });

  test("a file with a gate's credential is redacted or left out, and others stay whole", async () => {
    const value = `key-${randomBytes(12).toString("hex")}`;
    await factory.act("credential.set", { name: "SHOP_KEY", value });
    const command = `mkdir out; echo "key: $SHOP_KEY" >out/log; printf %s "$SHOP_KEY" | base64 >out/encoded
printf '\\0%s' "$SHOP_KEY" >out/binary; seq 500 | cat - out/log >page; tar -czf out/trace.tgz page
echo x >"out/$SHOP_KEY.txt"; ln -s x "out/$SHOP_KEY.link"; ${writesShot("out/shot.png")}`;
    const { runs } = await gated(
      { test: { command, artifacts: "out" } },
      { more: { gateCredentials: ["SHOP_KEY"] } },
    );
    const kept = await Promise.all(
      runs[0].files.map(async (file) => [file.path, file.redacted, await contentOf(factory, file)]),
    );
    expect(kept).toEqual([
      ["out/[redacted].txt", false, Buffer.from("x\n")],
      ["out/encoded", true, Buffer.from("[redacted]\n")],
      ["out/log", true, Buffer.from("key: [redacted]\n")],
      ["out/shot.png", false, shot],
    ]);
    expect(leftOutOf(runs[0])["Holds a secret"]).toEqual(["out/binary", "out/trace.tgz"]);
    expect(JSON.stringify(runs)).not.toContain(value);
  });

  test("a gate that runs out of time has its files kept, and one that removes .git stays green", async () => {
    const { job, runs } = await gated({
      slow: {
        command: `if [ -e hello.txt ]; then ${writesShot("shot.png")}; sleep 600; fi`,
        artifacts: "*.png",
        advisory: true,
        timeout_minutes: 0.1,
      },
      test: { command: "echo x >x; [ ! -e hello.txt ] || rm -rf .git", artifacts: "x" },
    });
    expect(job.gates.map(({ passed }) => passed)).toEqual([false, true]);
    expect(runs).toMatchObject([
      { gate: "slow", passed: false, files: [{ path: "shot.png" }] },
      { gate: "test", passed: true, files: [], problem: expect.stringContaining("leave .git in place") },
    ]);
  });
}
