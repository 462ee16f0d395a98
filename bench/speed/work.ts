import { execFile, fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createRepository } from "../../tests/support/repository.ts";
import { eventually } from "../../tests/support/waiting.ts";

// One ticket, for each contender. Each gives a function that does it once, and gives the milliseconds until main moved.

const AGENT = "date +%s%N >>notes.txt";
const GATE = "npm test";

const source = (n) =>
  Array.from({ length: 40 }, (_, line) => `export const value${n}x${line} = ${n * line};\n`).join("");

export const filesOf = (count) => ({
  "package.json": JSON.stringify({ private: true, scripts: { test: "node test.js" } }),
  ".npmrc": "update-notifier=false\n",
  ".gitignore": ".sandcastle/\n",
  "test.js": 'require("node:assert").ok(require("node:fs").existsSync("package.json"));\n',
  ...Object.fromEntries(
    Array.from({ length: count - 4 }, (_, n) => [`src/part${n % 20}/file${n}.js`, source(n)]),
  ),
});

/** Times `start` until main has moved so often. It gives the function that waits until all is tidied up, which is not timed. */
export async function untilMerged(repo, start, moves = 1) {
  const heads = join(repo.path, ".git/refs/heads");
  const tip = () => readFileSync(join(heads, "main"), "utf8");
  const tips = new Set([tip()]);
  const watcher = watch(heads);
  const moved = new Promise((resolve) =>
    watcher.on("change", () => tips.add(tip()).size > moves && resolve(performance.now())),
  );
  const began = performance.now();
  const tidy = await start();
  const ms = (await moved) - began;
  watcher.close();
  await tidy();
  return ms;
}

let count = 0;

function place(dir, files) {
  const home = join(dir, `peer${++count}`);
  mkdirSync(home);
  const repo = createRepository(join(home, "repo"), filesOf(files));
  for (const [key, value] of Object.entries({ name: "Bench", email: "bench@example.test" }))
    repo.git("config", `user.${key}`, value);
  return { repo, env: { PATH: process.env.PATH, HOME: home, DOCKER_HOST: process.env.DOCKER_HOST ?? "" } };
}

function script(dir, files, text) {
  const { repo, env } = place(dir, files);
  return () =>
    untilMerged(repo, () => {
      const running = promisify(execFile)("sh", ["-ec", text], { cwd: repo.path, env });
      return () => running;
    });
}

export const bareScript = (dir, files = 200) =>
  script(
    dir,
    files,
    `git worktree add -q -b work ../work; cd ../work
    ${AGENT}; git add -A; git commit -qm Work; ${GATE}
    cd ../repo; git merge -q --no-ff -m Merge work; git worktree remove ../work; git branch -qd work`,
  );

export function bareContainers(dir, image) {
  const run = (folder, command) =>
    `docker run --rm --user "$(id -u)" -e HOME=/tmp -v "$HOME/${folder}:/work" -w /work ${image} sh -c '${command}'`;
  return script(
    dir,
    200,
    `git worktree add -q -b work ../work; ${run("work", AGENT)}
    git -C ../work add -A; git -C ../work commit -qm Work
    git worktree add -q --detach ../gate work; ${run("gate", GATE)}
    git merge -q --no-ff -m Merge work; git worktree remove ../work; git worktree remove ../gate; git branch -qd work`,
  );
}

/** What the promises ask of git, with no journal and no services: two fresh clones, a checked import, a scan, a push. */
export const carefulScript = (dir) =>
  script(
    dir,
    200,
    `[ -d ../mirror ] || git init -q --bare ../mirror
    git -C ../mirror fetch -q ../repo +main:main; export GIT_AUTHOR_NAME=Bench GIT_COMMITTER_NAME=Bench EMAIL=bench@example.test
    git clone -q --shared -b main ../mirror ../agent; cd ../agent; ${AGENT}; git add -A; git commit -qm Work
    work=$(git rev-parse HEAD); printf 'HEAD\\n^HEAD~\\n' | git pack-objects -q --revs --stdout | git -C ../mirror index-pack --strict --stdin
    git -C ../mirror diff main $work | grep -c secret || :
    git clone -q --shared --no-checkout ../mirror ../gate; cd ../gate; git checkout -q $work; ${GATE}
    git -C ../mirror push -q ../repo $work:refs/heads/work
    cd ../repo; git merge -q --no-ff -m Merge work; git branch -qd work; rm -rf ../agent ../gate`,
  );

/** `bareContainers` with only the firewall's cost added: a second container in each box's network. Both boxes start at once. */
export function guardedContainers(dir, image) {
  const start = (folder) =>
    `git worktree add -q --detach ../${folder}; (
      docker run -d --init --user "$(id -u)" -e HOME=/tmp -v "$HOME/${folder}:/work" -w /work ${image} sleep 60 >../${folder}.id
      docker run --rm --network "container:$(cat ../${folder}.id)" --cap-add NET_ADMIN ${image} true) &`;
  const run = (folder, command) => `docker exec "$(cat ../${folder}.id)" sh -c '${command}'`;
  return script(
    dir,
    200,
    `${start("work")} agent=$!; ${start("gate")} wait $agent; ${run("work", AGENT)}
    git -C ../work add -A; git -C ../work commit -qm Work; work=$(git -C ../work rev-parse HEAD)
    wait; git -C ../gate checkout -q $work; ${run("gate", GATE)}
    git merge -q --no-ff -m Merge $work; docker rm -f $(cat ../*.id); git worktree remove ../work; git worktree remove ../gate`,
  );
}

/** In a process that stays up, as our services do. Its agent runs the gate itself. */
export async function sandcastle(dir) {
  const { repo, env } = place(dir, 200);
  const peer = fork(join(import.meta.dirname, "sandcastle.mjs"), {
    cwd: repo.path,
    env,
    execArgv: [],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  await once(peer, "message");
  const run = () =>
    untilMerged(repo, () => {
      peer.send(`${AGENT} && ${GATE} && git add -A && git commit -qm Work`);
      const done = once(peer, "message");
      return () => done;
    });
  return Object.assign(run, { stop: () => peer.kill() });
}

export async function ours(factory, { files = 200, manifest = {}, settings = {} } = {}) {
  const shop = await factory.project({
    files: filesOf(files),
    manifest: { merge_policy: "auto", validate: { test: GATE }, ...manifest },
    settings: { command: AGENT, maxWaitingPullRequests: 1000, ...settings },
  });
  const run = () =>
    untilMerged(shop.repo, async () => {
      const card = await shop.card();
      return () => card.ends("done").then(() => eventually(() => factory.boxes().length === 0));
    });
  return Object.assign(run, { shop });
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Takes turns, so that a slow minute hits all alike. The first rounds warm up, and prove the box. */
export async function race(contenders, rounds, warmUps = 3) {
  const times = Object.keys(contenders).map(() => []);
  for (let round = -warmUps; round < rounds; round++)
    for (const [index, run] of Object.values(contenders).entries()) {
      const ms = await run();
      if (round >= 0) times[index].push(ms);
    }
  return Object.fromEntries(
    Object.keys(contenders).map((name, index) => [name, Math.round(median(times[index]))]),
  );
}
