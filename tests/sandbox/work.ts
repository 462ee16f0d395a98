import { expect, test } from "vitest";
import { boxSpec, collected } from "../support/boxes.ts";
import { exited } from "./commands.ts";

export function workBehaviours(suite) {
  test("the workspace is a clean clone at the commit, and only new commits are uploaded", async () => {
    await suite.run(suite.shared, "true");
    const commit = suite.source.commit({ "new.txt": "new\n" });
    const script = "git status --porcelain; git fsck --no-dangling >&2 && git rev-list HEAD";
    const { stdout } = await suite.run(boxSpec(suite.source, { commit }), script);
    expect(stdout.trim()).toBe(suite.source.git("rev-list", commit));
    expect(suite.source.requests.at(-1)).toEqual({
      want: [commit],
      have: expect.arrayContaining([suite.source.base]),
    });
  });

  test("all changes become one commit, whatever the command did with git", async () => {
    const spec = boxSpec(suite.source, { afterCheckout: ["echo x >generated.txt"] });
    const result = await suite.run(
      spec,
      `set -e
      git checkout -q -b elsewhere; echo ONE >a.txt; git commit -q -m mine a.txt
      rm b.txt; mkdir b.txt; echo inner >b.txt/inner
      rm -r folder; ln -s b.txt folder
      mkdir ignored; echo x >ignored/file
      printf '#!/bin/sh' >'run "me" '; chmod +x 'run "me" '`,
    );
    expect(result.ending).toEqual(exited(0));
    const work = suite.source.receive(await collected(suite.box, spec.id));
    expect(work).toMatchObject({ refs: 1, parents: suite.source.base });
    expect(work.changes).toEqual([
      "M a.txt",
      "D b.txt",
      "A b.txt/inner",
      "A folder",
      "D folder/c.txt",
      'A "run \\"me\\" "',
    ]);
    expect(suite.source.git("ls-tree", work.id, "folder", 'run "me" ')).toMatch(/^120000.*\n100755/);
    expect(suite.source.receive(await collected(suite.box, spec.id)).changes).toEqual(work.changes);
  });

  test("hooks and git config written in the box do not run when its work is collected", async () => {
    const nested = "git init -q nested; cd nested; echo 1 >f; git add f; git commit -qm f";
    const spec = boxSpec(suite.source, { afterCheckout: [nested] });
    const result = await suite.run(
      spec,
      `set -e
      printf '#!/bin/sh\\necho $0 >>%s/ran\\n' "$HOME" >"$HOME/note"; chmod +x "$HOME/note"
      for place in . nested; do
        mkdir -p $place/.git/hooks
        for hook in pre-commit post-index-change reference-transaction; do cp "$HOME/note" $place/.git/hooks/$hook; done
        git -C $place config core.fsmonitor "$HOME/note"
        git -C $place config filter.mine.clean "$HOME/note"
        echo '* filter=mine' >$place/.gitattributes
      done
      git config --global filter.mine.clean "$HOME/note"
      echo 2 >nested/f`,
    );
    expect(result.ending).toEqual(exited(0));
    expect(suite.source.receive(await collected(suite.box, spec.id)).changes).toEqual(["A .gitattributes"]);
    expect((await suite.run(spec, 'test ! -e "$HOME/ran"')).ending).toEqual(exited(0));
  });
}
