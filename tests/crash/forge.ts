import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createRepository, repositoryAt } from "../support/repository.ts";

/** Git's own server for the repositories in `dir`, behind a line that can be cut. Each notes every ref that moves. */
export async function startForge(dir) {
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
      writeFileSync(join(bare.path, "hooks/post-receive"), "#!/bin/sh\ncat >>moves\n", { mode: 0o755 });
      const moves = () =>
        (bare.onDisk("moves") ?? "")
          .split("\n")
          .filter(Boolean)
          .map((line) => line.split(" "));
      return { ...bare, moves, url: `git://127.0.0.1:${server.address().port}/${name}.git` };
    },
    /** Gives the function that mends it. */
    cut() {
      isCut = true;
      for (const socket of sockets) socket.destroy();
      return () => {
        isCut = false;
      };
    },
  };
}
