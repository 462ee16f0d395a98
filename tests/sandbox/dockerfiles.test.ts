import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { boxSpec, shellCommand, sourceRepository } from "../support/boxes.ts";
import { component, describeWith } from "../support/components.ts";
import { sandboxProcess } from "../support/sandbox.ts";

describeWith(["docker"], "a project's own image", () => {
  let sandbox = null;
  beforeAll(async () => {
    sandbox = await sandboxProcess("container");
  });
  afterAll(() => sandbox.dispose());

  const FROM = `FROM ${component("docker")}`;
  function run(files, script, dockerfile = "Dockerfile") {
    const source = sourceRepository(sandbox.folder, files);
    return sandbox.run(boxSpec(source, { dockerfile }), shellCommand(`exec 2>&1; ${script}`), source);
  }
  const printed = ({ stdout, setup, ending }) =>
    ending.end === "exited" ? stdout : `${setup}${ending.message}`;

  test("mounts, heredocs and .dockerignore work, and a stage that is not needed is not built", async () => {
    const Dockerfile = `# syntax=docker/dockerfile:1
${FROM} AS base
ARG GREETING=hello
WORKDIR /out
COPY <<EOF /out/expanded
$GREETING \\$KEPT
EOF
FROM base AS unused
RUN exit 1
FROM base
ARG TARGETOS
COPY --link . /context
COPY --chmod=755 lock /tools/
RUN chown 1000 /out && echo mine >/out/lock
USER box
RUN mkdir ~/.m2 && echo settings >~/.m2/kept
RUN --mount=type=cache,target=/cache,uid=1000 \\
    # A comment in the middle.
    --mount=type=bind,source=lock,target=lock --mount=type=secret,id=absent \\
    cat lock >/cache/kept && test ! -e /run/secrets/absent
RUN --mount=type=cache,target=/cache <<EOF
echo "$(cat /cache/kept) $GREETING $TARGETOS $(id -un)" >mounted
EOF
RUN <<-"ONE" cat >quoted
\t$GREETING
\tONE
RUN <<EOF
#!/usr/bin/env node
require("fs").writeFileSync("script", "node\\n")
EOF
`;
    const files = { Dockerfile, lock: "locked\n", "a.log": "", "docs/a.md": "", "docs/keep.md": "" };
    const script =
      "cd /out; cat expanded mounted lock quoted script ~/.m2/kept; stat -c %a /tools/lock; ls -d /cache /.build* 2>/dev/null; cd /context; find . -type f | sort";
    const result = await run(
      { ...files, ".dockerignore": "*.log\ndocs\n!docs/keep.md\nDockerfile\n" },
      script,
    );
    expect(printed(result).split("\n")).toEqual([
      ...["hello $KEPT", "locked hello linux box", "mine", "$GREETING", "node", "settings", "755"],
      ...["./.dockerignore", "./docs/keep.md", "./lock", ""],
    ]);
    const checkouts = join(sandbox.stateDir, "builds");
    expect(existsSync(checkouts) && readdirSync(checkouts)).toEqual([]);
  });

  test("a devcontainer.json gives the context, arguments, target and variables, and the rest is named", async () => {
    const build = { dockerfile: "Dockerfile", context: "../api", target: "dev", args: { VERSION: "2" } };
    const settings = { build, containerEnv: { MODE: 'a "b" $c' }, postCreateCommand: "make" };
    const files = {
      ".devcontainer/devcontainer.json": `// For editors.\n${JSON.stringify(settings)}`,
      ".devcontainer/Dockerfile": `${FROM} AS dev\nARG VERSION=1\nENV VERSION=$VERSION\nCOPY . /context\nFROM dev\nRUN false`,
      ".devcontainer/Dockerfile.dockerignore": "one\n.dockerignore",
      "api/.dockerignore": "two",
      "api/one": "",
      "api/two": "",
    };
    const result = await run(
      files,
      'echo "$VERSION $MODE"; ls -A /context',
      ".devcontainer/devcontainer.json",
    );
    expect(printed(result)).toBe('2 a "b" $c\ntwo\n');
    expect(result.setup).toContain("Not applied from .devcontainer/devcontainer.json: postCreateCommand");

    const named = { ".devcontainer.json": JSON.stringify({ image: component("docker") }) };
    expect(printed(await run(named, "whoami", ".devcontainer.json"))).toBe("box\n");
  });

  test("an image without user 1000 gets one, and its tools under /root work while the rest stays closed", async () => {
    const files = {
      "ci/tool": '#!/bin/sh\ncat "$HOME/.rustup/version"\n',
      "ci/Dockerfile": `${FROM}
COPY tool /root/.cargo/bin/cargo
COPY tool /root/.local/share/pipx/linked
RUN sed -i /1000/d /etc/passwd /etc/group; cd /root; mkdir .rustup .local/share/keys; echo 1.90 >.rustup/version \\
 && echo token | tee .npmrc .local/share/keys/key; ln -s /root/.local/share/pipx/linked /usr/bin; chmod 700 /root
ENV PATH=/root/.cargo/bin:$PATH LANG=C`,
    };
    const script = `node -p 'os.userInfo().username'; id -gn; echo "$USER $LANG"; cargo; linked; mkdir ~/.cargo/registry
      for secret in .npmrc .local/share/keys/key; do cat /root/$secret 2>/dev/null || echo closed; done`;
    expect(printed(await run(files, script, "ci/Dockerfile"))).toBe(
      "user\nuser\nuser C\n1.90\n1.90\nclosed\nclosed\n",
    );
  });

  test("what cannot be built is named with its line", async () => {
    const { ending } = await run({ Dockerfile: `${FROM}\n\nRUN --network=host true` }, "true");
    expect(ending.message).toMatch(/from Dockerfile: line 3: RUN --network=host/);
    expect(ending.remedy).toContain("--image IMAGE");
  });
});
