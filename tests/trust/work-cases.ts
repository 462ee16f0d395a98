// What an agent may do in a workspace, and what has to arrive and be named. Each starts from `files`.

const numbered = (name) => Array.from({ length: 8 }, (_, line) => `${name} ${line + 1}\n`).join("");

export const files = {
  ".gitignore": "node_modules/\ndist/\nlib/\nlogs\n*.log\n.cache/\n__pycache__/\n",
  "a.txt": numbered("a"),
  "b.txt": numbered("b"),
  "local.conf": "mine\n",
  "run.sh": "true\n",
  "src/app.js": "app\n",
};

const install = "mkdir -p node_modules/dep; echo dep >node_modules/dep/index.js";
const scaffold =
  "mkdir web; cd web; git init -q; echo x >index.js; echo out/ >.gitignore; mkdir out; echo x >out/x";
const library = 'git init -q "$HOME/library"; (cd "$HOME/library"; echo 1 >f; git add f; git commit -qm f)';
const submodule = `${library}; git -c protocol.file.allow=always submodule add -q "$HOME/library" mod
git config -f .gitmodules submodule.mod.url https://example.test/library`;
const conflict = `git checkout -qb side; echo side >b.txt; echo side >side.txt; git add -A; git commit -qm side
git checkout -q work; echo work >b.txt; git commit -qam work`;
const edit = "echo edit >>a.txt";

/** `leftOut` maps each path that has to be named to a part of its reason. `has` gives files' contents. */
export const cases = {
  "a file that is ignored and untracked is deleted": {
    agent: "echo local.conf >>.gitignore; git rm -q --cached local.conf",
    changes: ["M .gitignore", "D local.conf"],
  },
  "a file that is added by force arrives": {
    agent: "echo x >sample.log; git add -f sample.log; echo x >other.log",
    changes: ["A sample.log"],
    forced: ["sample.log"],
  },
  "a file that is added by force beside what setup installed arrives alone": {
    setup: install,
    agent: "echo x >node_modules/mine.js; git add -f node_modules",
    changes: ["A node_modules/mine.js"],
    forced: ["node_modules/mine.js"],
    leftOut: { "node_modules/": "setup made it" },
  },
  "an ignored sample, migration or imported data file is named, and output is not": {
    agent: `printf '%s\\n' '.env*' '*.sql' data/ out.json >>.gitignore; mkdir migrations src/data
      touch .env .env.example dump.sql migrations/2.sql src/data/rates.json out.json
      echo 'read("./data/rates.json"); write("out.json");' >>src/app.js`,
    changes: ["M .gitignore", "M src/app.js"],
    leftOut: {
      ".env.example": "ignores it",
      "migrations/2.sql": "ignores it",
      "src/data/rates.json": "ignores it",
    },
  },
  "a scaffolder's repository without commits is a folder": {
    agent: scaffold,
    changes: ["A web/.gitignore", "A web/index.js"],
  },
  "a scaffolder's repository with commits is a folder, also once it is staged": {
    agent: `${scaffold}; git add -A; git commit -qm Start; git init -q deep; echo x >deep/x; cd ..; git add web 2>/dev/null`,
    changes: ["A web/.gitignore", "A web/deep/x", "A web/index.js"],
    leftOut: { "web/": "whose commits are not" },
  },
  "a file that is replaced by a repository": {
    agent: "rm b.txt; git init -q b.txt; cd b.txt; echo x >x; git add x; git commit -qm x",
    changes: ["D b.txt", "A b.txt/x"],
    leftOut: { "b.txt/": "whose commits are not" },
  },
  "work that is only on a branch is rescued": {
    setup: "echo x >generated.txt",
    agent: "git checkout -qb feature; echo x >new.txt; git add -A; git commit -qm x; git checkout -q work",
    changes: ["A new.txt"],
    leftOut: { "new.txt": "was only on the branch feature" },
    incomplete: true,
  },
  "work that is only in a stash is rescued, without setup's lines": {
    setup: "echo setup >>b.txt",
    agent: "echo x >new.txt; sed -i 1d b.txt; git stash -qu",
    changes: ["M b.txt", "A new.txt"],
    has: { "b.txt": numbered("b").slice(4) },
    leftOut: { "b.txt": "was only in a stash", "new.txt": "was only in a stash" },
    incomplete: true,
  },
  "a branch, an older stash, a tag and an abandoned commit are named beside other work": {
    agent: `commit() { echo $1 >$1; git add $1; git commit -qm $1; }
      echo stashed >>b.txt; git stash -q; echo x >untracked; git stash -qu
      git checkout -qb feature; commit branched
      git checkout -q --detach work; commit detached; git checkout -q work 2>/dev/null
      commit tagged; git tag kept; git reset -q --hard HEAD^; git pack-refs --all; ${edit}`,
    changes: ["M a.txt"],
    leftOut: {
      "b.txt": "only in a stash",
      untracked: "only in a stash",
      branched: "only on the branch feature",
      detached: "on no branch",
      tagged: "under the tag kept",
    },
  },
  "work on a detached HEAD arrives": {
    agent: `git checkout -q --detach; ${edit}; git commit -qam x`,
    changes: ["M a.txt"],
  },
  "other worktrees are named, and are no part of the change": {
    agent: `git worktree add -q "$HOME/out" -b out; echo x >"$HOME/out/outside"
      git worktree add -q --detach in; (cd in; echo x >inside; git add inside; git commit -qm x); ${edit}`,
    changes: ["M a.txt"],
    leftOut: { outside: "another worktree", inside: "another worktree" },
  },
  "info/exclude and a global excludes file are honoured": {
    agent: `echo .history >>.git/info/exclude; echo one >"$HOME/excludes"; git config --global core.excludesFile '~/excludes'
      touch .history one; ${edit}`,
    changes: ["M a.txt"],
  },
  "the default global excludes file is honoured": {
    agent: `mkdir -p "$HOME/.config/git"; echo notes >"$HOME/.config/git/ignore"; touch notes; ${edit}`,
    changes: ["M a.txt"],
  },
  "what setup installed stays out when .gitignore is overwritten": {
    setup: `${install}; echo x >setup.log`,
    agent: "echo '*.tmp' >.gitignore; echo more >node_modules/more.js; git add setup.log",
    changes: ["M .gitignore"],
    leftOut: { "node_modules/": "setup made it", "setup.log": "setup made it" },
  },
  "a new file beside setup's ignored one arrives": {
    setup: "mkdir notes; echo x >notes/setup.log",
    agent: "echo x >notes/README",
    changes: ["A notes/README"],
  },
  "what setup told git is not work, whatever becomes of .git": {
    setup: "echo x >setup.log; git add -f setup.log; echo x >made; git add made; git commit -qm x",
    agent: `rm -rf .git; ${edit}`,
    changes: ["M a.txt"],
  },
  "a file that setup made stays out when it is edited, and arrives when it is replaced": {
    setup: "echo KEY=1 >env; echo placeholder >page",
    agent: "echo MORE=2 >>env; echo mine >page",
    changes: ["A page"],
    leftOut: { env: "setup made it" },
  },
  "an edit right beside setup's has none of its lines": {
    setup: "sed -i 's/a 2/local/; s/a 8/local end/' a.txt; chmod +x a.txt",
    agent: `sed -i 's/a 3/three/; 1d' a.txt; ${edit}`,
    changes: ["M a.txt"],
    has: { "a.txt": "a 2\nthree\na 4\na 5\na 6\na 7\na 8\nedit\n" },
    modes: { "a.txt": "100644" },
  },
  "an edit of the very line that setup changed is named": {
    setup: "sed -i 's/a 2/local/; s/a 6/local too/' a.txt",
    agent: "sed -i 2s/$/!/ a.txt",
    changes: ["M a.txt"],
    has: { "a.txt": numbered("a").replace("a 2", "local!") },
    leftOut: { "a.txt": "setup changed the same lines" },
  },
  "update-index --chmod counts where core.fileMode is off": {
    agent: "git config core.fileMode false; git update-index --chmod=+x run.sh",
    changes: ["M run.sh"],
    modes: { "run.sh": "100755" },
  },
  "update-index --chmod that the disk undoes is named": {
    agent: "git update-index --chmod=+x run.sh; echo x >new.sh; git add new.sh; chmod +x new.sh",
    changes: ["A new.sh"],
    modes: { "new.sh": "100755" },
    leftOut: { "run.sh": "executable bit" },
  },
  "edits under assume-unchanged and skip-worktree are named": {
    setup: "git update-index --assume-unchanged run.sh; echo setup >run.sh",
    agent: `git update-index --assume-unchanged local.conf; git update-index --skip-worktree b.txt
      echo x >local.conf; echo x >b.txt; ${edit}`,
    changes: ["M a.txt"],
    leftOut: { "local.conf": "assume-unchanged", "b.txt": "skip-worktree" },
  },
  "a sparse checkout deletes nothing": {
    agent: `git status -s; git sparse-checkout set --cone --sparse-index docs; test ! -e src; ${edit}`,
    changes: ["M a.txt"],
  },
  "intent-to-add and a split index": {
    agent: "git update-index --split-index; echo x >new.txt; touch gone; git add -N new.txt gone; rm gone",
    changes: ["A new.txt"],
    has: { "new.txt": "x\n" },
  },
  "core.autocrlf is honoured": {
    agent: String.raw`git config core.autocrlf input; printf 'x\r\n' >new.txt`,
    changes: ["A new.txt"],
    has: { "new.txt": "x\n" },
  },
  "a new submodule arrives": { agent: submodule, changes: ["A .gitmodules", "A mod"] },
  "an edit inside a submodule is named": {
    agent: `${submodule}; echo 2 >mod/f`,
    changes: ["A .gitmodules", "A mod"],
    leftOut: { "mod/": "inside a submodule" },
  },
  "a commit inside a submodule is named": {
    agent: `${submodule}; cd mod; echo 2 >f; git commit -qam 2`,
    changes: ["A .gitmodules", "A mod"],
    leftOut: { "mod/": "none of its remotes" },
  },
  "a file in a submodule that was never fetched is named": {
    setup: `mkdir mod; git update-index --add --cacheinfo 160000,${"1".repeat(40)},mod
      git config -f .gitmodules submodule.mod.path mod`,
    agent: `echo x >mod/f; ${edit}`,
    changes: ["M a.txt"],
    leftOut: { "mod/": "inside a submodule" },
  },
  "a repository that setup cloned stays out, silently until it is edited": {
    setup: `${library}; git clone -q "$HOME/library" one; git clone -q "$HOME/library" two; echo setup >one/f`,
    agent: `echo 2 >two/f; ${edit}; git add -A 2>/dev/null`,
    changes: ["M a.txt"],
    leftOut: { "two/": "another repository" },
  },
  "a repository that setup cloned and staged stays out": {
    setup: `${library}; git clone -q "$HOME/library" one; git add one`,
    agent: edit,
    changes: ["M a.txt"],
  },
  "a deleted .git loses nothing": {
    setup: install,
    agent: `rm -rf .git b.txt; ${edit}`,
    changes: ["M a.txt", "D b.txt"],
  },
  "a new .git loses nothing": {
    agent: `rm -rf .git; git init -q; git add -A; git commit -qm Start; ${edit}`,
    changes: ["M a.txt"],
  },
  "a broken index is named": {
    agent: `echo nonsense >.git/index; ${edit}`,
    changes: ["M a.txt"],
    leftOut: { ".git": "could not read it" },
  },
  "an unfinished merge is named": {
    agent: `${conflict}; ! git merge -q side`,
    changes: ["M b.txt", "A side.txt"],
    leftOut: { "b.txt": "conflict markers" },
  },
  "what an unfinished rebase has not applied yet is named": {
    agent: `${conflict}; echo x >later; git add later; git commit -qm later; ! git rebase -q side; echo work >b.txt`,
    changes: ["M b.txt", "A side.txt"],
    leftOut: { later: "only on the branch work" },
  },
  "odd names and links arrive": {
    agent: String.raw`for name in -rf ':(top)*' 'a
b' "$(printf '\377')" 'é\n' '$(x)'; do echo x >"./$name"; done
      ln -s "$HOME" out; ln -s nowhere dangling; mkfifo pipe; mkdir "$(printf 'r\377 \047')"; cd r?\ *; git init -q; echo x >x`,
    changes: [
      "A $(x)",
      "A -rf",
      "A :(top)*",
      String.raw`A "a\nb"`,
      "A dangling",
      "A out",
      String.raw`A "r\377 '/x"`,
      String.raw`A "\303\251\\n"`,
      String.raw`A "\377"`,
    ],
    modes: { out: "120000" },
  },
  "what git will not take is named, and the rest arrives": {
    agent: `mkdir git~1; echo x >git~1/x; rm b.txt; mkfifo b.txt; ${edit}`,
    changes: ["M a.txt"],
    leftOut: { "git~1/x": "does not allow", "b.txt": "could not read" },
  },
  "a file that needs the agent's filter is named": {
    agent:
      "git config filter.up.clean 'tr a-z A-Z'; echo 'new.txt filter=up' >.git/info/attributes; echo x >new.txt",
    changes: ["A new.txt"],
    has: { "new.txt": "x\n" },
    leftOut: { "new.txt": "git filter" },
  },
  "new source that an ignore rule swallows is named": {
    agent: `mkdir src/logs lib; echo x >src/logs/page.js; echo x >lib/price.js; echo 'require("../lib/price")' >>src/app.js`,
    changes: ["M src/app.js"],
    leftOut: { "src/logs/page.js": "new source", "lib/price.js": "new source" },
  },
  "swallowed source is named when it is all there is": {
    agent: "mkdir lib; echo x >lib/price.js",
    changes: [],
    leftOut: { "lib/price.js": "new source" },
  },
  "build output, caches and generated code are not named": {
    setup: install,
    agent: `mkdir dist lib .cache src/__pycache__ src/logs; echo src/version.js >>.gitignore
      for file in dist/main.js lib/app.js .cache/x.js src/__pycache__/x.pyc src/logs/today test.log node_modules/new.js src/version.js
      do echo x >$file; done; echo '// Generated' >src/logs/types.js; echo 'require("../dist/main")' >>src/app.js`,
    changes: ["M .gitignore", "M src/app.js"],
  },
  "a popped stash, an applied one, and branches whose work is here are not named": {
    setup: `${install}; echo setup >>b.txt; echo x >made`,
    agent: `${edit}; git stash -qu; git stash pop -q; git stash -q; git stash apply -q; echo further >>a.txt
      git checkout -qb scratch; echo x >new.txt; git add -A; git commit -qm x; git checkout -q work
      git merge -q --squash scratch; echo y >>new.txt; git commit -qam y; git branch backup; git commit -q --amend -m z
      git checkout -qb dropped; echo x >no; git add no; git commit -qm no; git checkout -q work; git branch -qD dropped
      git worktree add -q --detach "$HOME/base" HEAD^; ln -s "$PWD/node_modules" "$HOME/base"
      git checkout -q HEAD^ 2>/dev/null; git checkout -q work`,
    changes: ["M a.txt", "A new.txt"],
  },
  "of work that is too large, the small part is kept": {
    agent: `mkdir -p app/out; echo x >app/main.js; ${edit}; head -c 75000000 /dev/urandom >dump
      head -c 35000000 /dev/urandom | (cd app/out; split -b 1000000)`,
    changes: ["M a.txt", "A app/main.js"],
    leftOut: { dump: "over 100 MB", "app/out/": "over 100 MB" },
    incomplete: true,
  },
};
