import type { DraftLine } from "../contracts/projects/onboarding.ts";
import { shellWord } from "../formats/shell.ts";
import { type Finding, type Folder, line, REPORT, reporting, type Stack, type Tools } from "./stack.ts";

/** Matches the requirements of the code and its tests. Others, such as those of the documentation, are left out. */
const REQUIREMENTS =
  /^(requirements([-_.](dev|tests?|testing))?|(dev|tests?)[-_]requirements|requirements\/(base|dev|development|local|tests?|testing)|tests?\/requirements)\.txt$/;

const OTHER_PROJECT =
  /^((package|composer)\.json|go\.mod|Cargo\.toml|pom\.xml|Makefile|Gemfile|[^/]+\.(gradle(\.kts)?|slnx?))$/;

/** Where pyproject.toml may list pytest. A pattern's first capture group is the name of the group or extra. */
const places: readonly [RegExp, "always" | "group" | "extra"][] = [
  [/^(?:project|tool\.poetry)\.(?:dev-)?dependencies\b|^tool\.uv\.dev-dependencies$/, "always"],
  [/^(?:dependency-groups|tool\.poetry\.group)\.([\w-]+)/, "group"],
  [/^project\.optional-dependencies\.([\w-]+)$/, "extra"],
];

interface Listing {
  as: (typeof places)[number][1];
  name: string;
}

/** Parses only tables and keys, which is enough TOML to say where a line is. */
function pytestListing(pyproject: string): Listing | null {
  let [table, key] = ["", ""];
  const listings: (Listing & { rank: number })[] = [];
  for (const text of pyproject.split("\n").map((it) => it.replace(/(^|\s)#.*/, "").trim())) {
    table = /^\[+ *([\w.-]+) *\]+$/.exec(text)?.[1] ?? table;
    key = /^(["']?)([\w.-]+)\1 *=/.exec(text)?.[2] ?? key;
    // A plugin such as pytest-cov brings pytest along.
    if (!/(^|["'])pytest\b/.test(text)) continue;
    for (const [pattern, as] of places) {
      const found = pattern.exec(`${table}.${key}`);
      if (!found) continue;
      const name = found[1] ?? "";
      // A group for type checks or benchmarks may hold a plugin, and none of what the tests need.
      const signs = [/^test(s|ing)?$/.test(name), /(^|["'])pytest(?![\w-])/.test(text)];
      listings.push({ as, name, rank: signs.includes(true) ? signs.indexOf(true) : signs.length });
    }
  }
  return listings.sort((a, b) => a.rank - b.rank)[0] ?? null;
}

interface Environment {
  manager: string;
  setup: DraftLine[];
  python: string;
}

const NOT_LISTED = "pytest is not among the dependencies.";

function withUv(pyproject: string, listing: Listing | null): Environment {
  const isDefault = !listing || listing.as === "always" || (listing.as === "group" && listing.name === "dev");
  const members = /^\[tool\.uv\.workspace\]/m.test(pyproject) ? " --all-packages" : "";
  const more = members + (isDefault ? "" : ` --${listing.as} ${listing.name}`);
  const where = isDefault ? "" : ` pytest is in the ${listing.as} ${listing.name}.`;
  return {
    manager: "uv",
    setup: [line("setup", `uv sync --locked${more}`, `uv.lock is uv's lock file.${where}`)],
    python: `uv run --locked${more}${listing ? "" : " --with pytest"} python`,
  };
}

function withPoetry(folder: Folder, listing: Listing | null, tools: Tools): Environment {
  const program = tools === "own" ? "poetry" : "uvx poetry";
  const more = { always: "", group: ` --with ${listing?.name}`, extra: ` --extras ${listing?.name}` };
  const reason = [
    folder.has("poetry.lock")
      ? "poetry.lock is Poetry's lock file."
      : "pyproject.toml has Poetry's settings.",
    ...(listing && listing.as !== "always" ? [`pytest is in the ${listing.as} ${listing.name}.`] : []),
    ...(tools === "own" ? [] : ["The default image has no Poetry, so uvx fetches it."]),
  ];
  const setup = [line("setup", `${program} install${more[listing?.as ?? "always"]}`, reason.join(" "))];
  if (!listing) setup.push(line("setup", `${program} run pip install pytest`, NOT_LISTED));
  return { manager: "Poetry", setup, python: `${program} run python` };
}

/** Each of these managers installs the development packages too. */
const others = [
  { manager: "Pipenv", mark: "Pipfile.lock", install: "sync --dev" },
  { manager: "Pipenv", mark: "Pipfile", install: "install --dev --skip-lock" },
  { manager: "PDM", mark: "pdm.lock", install: "install --frozen-lockfile" },
];

function withOther(folder: Folder, tools: Tools): Environment | null {
  const found = others.find(({ mark }) => folder.has(mark));
  if (!found) return null;
  const { manager, mark, install } = found;
  const program = `${tools === "own" ? "" : "uvx "}${manager.toLowerCase()}`;
  const setup = [line("setup", `${program} ${install}`, `${mark} is ${manager}'s.`)];
  const python = `${program} run python`;
  const isListed = ["Pipfile", "pyproject.toml"].some((path) => /(^|["'])pytest\b/m.test(folder.text(path)));
  if (!isListed)
    setup.push(line("setup", `${python} -m ensurepip && ${python} -m pip install pytest`, NOT_LISTED));
  return { manager, setup, python };
}

/** Finds the name of the test extra in setup.py or setup.cfg. Only running setup.py could tell what is in it. */
function testExtra(folder: Folder): string | undefined {
  const inCode = /extras_require\s*=([\s\S]*)/i.exec(folder.text("setup.py"))?.[1] ?? "";
  const inSettings =
    /^\[options\.extras_require\]([\s\S]*?)(?=^\[|(?![\s\S]))/m.exec(folder.text("setup.cfg"))?.[1] ?? "";
  return ["test", "tests", "testing", "dev"].find(
    (name) =>
      new RegExp(`["']${name}["']\\s*:`).test(inCode) || new RegExp(`^${name}\\s*=`, "m").test(inSettings),
  );
}

function withPip(folder: Folder, listing: Listing | null, tools: Tools): Environment {
  const lists = folder.paths.filter((path) => REQUIREMENTS.test(path));
  const isPackage =
    folder.has("setup.py") || /^\[(project|build-system)\]/m.test(folder.text("pyproject.toml"));
  const isInLists = lists.some((path) => /^pytest\b/m.test(folder.text(path)));
  const group = !isInLists && listing?.as === "group" ? listing.name : null;
  const isListed = isInLists || group !== null || (isPackage && listing !== null);
  const extra = listing?.as === "extra" ? listing.name : testExtra(folder);
  const wanted = [
    ...lists.map((path) => `-r ${shellWord(path)}`),
    ...(isPackage ? [`-e ${shellWord(extra ? `.[${extra}]` : ".")}`] : []),
    ...(group ? [`--group ${group}`] : []),
    ...(isListed ? [] : ["pytest"]),
  ];
  const sources = [...lists, ...(isPackage ? [folder.has("setup.py") ? "setup.py" : "pyproject.toml"] : [])];
  const reason = [
    ...(sources.length > 0 ? [`The dependencies are in ${sources.join(" and ")}.`] : []),
    ...(group ? [`pytest is in the group ${group}.`] : []),
    ...(isListed ? [] : [sources.length > 0 ? "pytest is added to them." : NOT_LISTED]),
  ];
  const [create, pip, why] =
    tools === "own"
      ? // Only pip 25.1 and later knows groups.
        [
          `python3 -m venv${group ? " --upgrade-deps" : ""} .venv`,
          ".venv/bin/pip",
          "It keeps the packages inside the box.",
        ]
      : ["uv venv --allow-existing", "uv pip", "The default image has uv in place of pip."];
  return {
    manager: "pip",
    setup: [
      line("setup", create, why),
      line("setup", `${pip} install ${wanted.join(" ")}`, reason.join(" ")),
    ],
    python: ".venv/bin/python",
  };
}

function infer(folder: Folder, tools: Tools): Finding | null {
  const marks = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "Pipfile"];
  // Test files alone mark a Python project, unless the folder is another kind of project whose scripts they test.
  const isBare =
    folder.paths.some((path) => /^(tests?\/)?test_[^/]*\.py$/.test(path)) &&
    !folder.paths.some((path) => OTHER_PROJECT.test(path));
  if (!isBare && !marks.some(folder.has) && !folder.paths.some((path) => REQUIREMENTS.test(path)))
    return null;
  const pyproject = folder.text("pyproject.toml");
  const listing = pytestListing(pyproject);
  const { manager, setup, python } = folder.has("uv.lock")
    ? withUv(pyproject, listing)
    : folder.has("poetry.lock") || /^\[tool\.poetry[\].]/m.test(pyproject)
      ? withPoetry(folder, listing, tools)
      : (withOther(folder, tools) ?? withPip(folder, listing, tools));

  const naming = folder.paths.find(
    (path) => path === "pytest.ini" || (reads.test(path) && /\bpytest\b/.test(folder.text(path))),
  );
  const example = folder.paths.find((path) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path));
  const tests = [
    naming && reporting(`${python} -m pytest --junitxml=${REPORT}`, `${naming} names pytest.`),
    folder.has("manage.py") && line("test", `${python} manage.py test`, "manage.py runs Django's tests."),
    example && reporting(`${python} -m pytest --junitxml=${REPORT}`, `pytest runs files such as ${example}.`),
  ];
  const test = tests.find(Boolean);
  const untested = "Nothing names pytest, and no file is called test_*.py.";
  return { name: `Python (${manager})`, lines: test ? [...setup, test] : setup, untested };
}

const reads = new RegExp(`^(pyproject\\.toml|setup\\.(py|cfg)|tox\\.ini|Pipfile)$|${REQUIREMENTS.source}`);

export const python: Stack = { reads, infer };
