import { expect, test } from "vitest";
import { boxCause } from "../../core/policy/gates/box-causes.ts";

test.each([
  ["Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is it running?", /Docker daemon/],
  ["Error: Could not find a working container runtime strategy", /Docker daemon/],
  ["bash: line 1: docker: command not found", /Docker daemon/],
  ["sh: 1: sudo: not found", /needs root/],
  ["E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)", /needs root/],
  ["bash: /root/.nvm/nvm.sh: Permission denied", /under \/root/],
  ["Error: listen EADDRINUSE: address already in use :::3000", /port is taken/],
  ["OSError: [Errno 98] Address already in use", /port is taken/],
  ["Gtk-WARNING **: cannot open display: ", /display/],
  ["Error: browserType.launch: Executable doesn't exist at /x/chrome", /browser/],
  ["chrome: error while loading shared libraries: libnss3.so", /system library/],
  ["npm error code EBADENGINE", /another version/],
  ["go: go.mod requires go >= 1.25 (running go 1.22.1; GOTOOLCHAIN=local)", /another version/],
  ["Your Ruby version is 3.1.2, but your Gemfile specified 3.4.1", /another version/],
  ["Error: EACCES: permission denied, mkdir '/usr/local/lib/node_modules/pnpm'", /path that is closed/],
  ["fatal: couldn't find remote ref develop", /another branch/],
  ["fatal: ambiguous argument 'origin/main...HEAD': unknown revision or path", /another branch/],
  ["fatal: Not a valid object name main", /another branch/],
  ["make: cmake: No such file or directory", /program that is missing/],
  ["/bin/sh: 1: protoc: not found", /program that is missing/],
  ["Error: spawn ffmpeg ENOENT", /program that is missing/],
])("%s is the box's fault", (line, cause) => {
  expect(boxCause(`test: it exited with status 1.\n${line}\nDone.`, "shop")?.cause).toMatch(cause);
});

test.each([
  "AssertionError: expected 1 to be 2",
  "store_test.go:12: load: user: not found",
  "fatal: ambiguous argument 'main.c': unknown revision or path not in the working tree.",
  "npm warn EBADENGINE Unsupported engine {",
  "/usr/bin/bash: line 1: ./test.sh: Permission denied",
  "sh: 1: ./scripts/gone.sh: not found",
  "Error: EACCES: permission denied, open '/beeverforge/workspace/app/data/x'",
  "Error: EACCES: permission denied, open '/var/tmp/bf0123abcd/workspace/x'",
  "Error: ENOENT: no such file or directory, open 'fixtures/docker.json'",
])("%s is not", (line) => {
  expect(boxCause(line, "shop")).toBeNull();
});
