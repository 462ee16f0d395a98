import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createRepository, repositoryAt } from "../support/repository.ts";

/** Gives a bare repository a hook, and `moves`, which lists every move of a ref since. */
export function notingMoves(bare, hook) {
  writeFileSync(join(bare.path, hook), "#!/bin/sh\ncat >>moves\n", { mode: 0o755 });
  const moves = () =>
    (bare.onDisk("moves") ?? "")
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" "));
  return { ...bare, moves };
}

/** The local forge, over git's own server for the repositories in `dir`, behind a line that can be cut. */
export async function startLocalForge({ factory, dir }) {
  const sockets = new Set();
  let isCut = false;
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.on("error", () => {});
    if (isCut) return socket.destroy();
    const options = [
      "--inetd",
      "--export-all",
      "--enable=receive-pack",
      "--log-destination=none",
      `--base-path=${dir}`,
    ];
    const git = spawn("git", ["daemon", ...options], {
      env: { PATH: process.env.PATH },
      stdio: ["pipe", "pipe", "ignore"],
    });
    sockets.add(socket);
    // Git finishes what it has been sent, whether or not its reply arrives.
    git.stdout.on("data", (data) => socket.write(data)).on("end", () => socket.end());
    socket.pipe(git.stdin.on("error", () => {}));
    socket.on("close", () => sockets.delete(socket) && git.stdin.end());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    repository(name, files) {
      const bare = repositoryAt(join(dir, `${name}.git`));
      createRepository(join(dir, name), files).git("clone", "--quiet", "--bare", ".", bare.path);
      return {
        ...notingMoves(bare, "hooks/post-receive"),
        settings: { repo: `git://127.0.0.1:${server.address().port}/${name}.git`, forge: "local" },
        check: async (same) =>
          same(
            "pull requests",
            (await factory.sql`select from pull_requests where project = ${name}`).length,
            1,
          ),
      };
    },
    /** Gives the function that mends it. */
    cut() {
      isCut = true;
      for (const socket of sockets) socket.destroy();
      return () => {
        isCut = false;
      };
    },
    stop: () => server.close(),
  };
}
