import { globCovers } from "./glob.ts";

/** The factory's own rules, and the files that decide what each CI system runs. In lower case. */
const builtInProtected: Record<string, readonly string[]> = {
  BeeverForge: [".beeverforge"],
  // The worker fetches from the addresses in these, once they are on the base branch.
  Git: [".gitmodules", ".lfsconfig"],
  "GitHub Actions": [".github/workflows", ".github/actions"],
  "Gitea and Forgejo": [".gitea/workflows", ".forgejo/workflows"],
  GitLab: ["*.gitlab-ci.{yml,yaml}", ".gitlab/ci"],
  CircleCI: [".circleci"],
  Jenkins: ["**/jenkinsfile", "**/jenkinsfile.*", "*.jenkinsfile"],
  "Azure Pipelines": ["**/{.,}azure-pipelines*.{yml,yaml}", "{.,}azure-pipelines"],
  Bitbucket: ["bitbucket-pipelines.{yml,yaml}"],
  Buildkite: [".buildkite", "buildkite.{yml,yaml}"],
  Travis: [".travis.{yml,yaml}"],
  Drone: [".drone.{yml,yaml,jsonnet,star}"],
  Woodpecker: [".woodpecker", ".woodpecker.{yml,yaml}"],
  AppVeyor: ["{.,}appveyor.{yml,yaml}"],
  Cirrus: [".cirrus.{yml,yaml,star}"],
  Semaphore: [".semaphore"],
  TeamCity: [".teamcity"],
  Tekton: [".tekton"],
  SourceHut: [".build.yml", ".builds"],
  "Cloud Build": ["cloudbuild*.{yml,yaml,json}"],
  CodeBuild: ["buildspec*.{yml,yaml}"],
};

const testFolder =
  /(?:^|\/)(?:tests?|specs?|__tests__|e2e|cypress|androidTest|[^/]+\.(?:Unit|Integration)?Tests?|Tests?)\//;

const testFileNames: Record<string, RegExp> = {
  "JavaScript and TypeScript":
    /(?:^|[.-])test(?:-d)?\.[cm]?[jt]sx?$|[.-](?:spec|cy)\.[cm]?[jt]sx?$|^test-.*\.[cm]?[jt]s$/,
  "Go, Rust, Ruby, Elixir, Dart, C and others":
    /_(?:test|tests|spec|unittest)\.(?:go|py|rs|rb|exs|erl|dart|c|cc|cpp|cxx|lua|clj[sc]?|[jt]sx?|sh|zig|cr)$/,
  "Python, Ruby, C and R": /^test[_-].*\.(?:py|rb|c|cc|cpp|sh|[Rr])$|^(?:tests?|conftest)\.py$|^tests\.rs$/,
  "JVM, .NET, PHP and Swift": /(?:Tests?|TestCase|[a-z]IT)\.(?:java|kt|scala|groovy|cs|fs|vb|php|swift|mm?)$/,
  "Scala, Kotlin, Groovy and Haskell": /(?:Spec|Suite)\.(?:scala|kt|groovy|hs)$/,
  "Gherkin, Bats, Perl, Pester and Terraform": /\.(?:feature|bats|t|Tests\.ps1|tftest\.hcl)$/,
};

/** `./x`, `/x` and `x/` are all `x`, and the repository's root is the empty string. */
function normalize(path: string): string {
  const parts = path.normalize("NFC").split("/");
  return parts.filter((part) => part !== "" && part !== ".").join("/");
}

/** A manifest's path pattern as a glob. A backslash is a Windows separator, unless it is there to make a bracket plain. */
export const globOf = (pattern: string): string =>
  normalize(pattern.replace(/\\([[\]()])/g, "$1").replaceAll("\\", "/"));

/**
 * Whether a manifest's path pattern covers a file. `*` also crosses `/`, and a pattern that matches
 * a folder covers all that is in it.
 *
 * @example
 * matchesPath("services/api", "services/api/src/main.go"); // true
 */
export function matchesPath(pattern: string, path: string): boolean {
  if (pattern.trim() === "") return false;
  const glob = globOf(pattern);
  return glob === "" || globCovers(glob, normalize(path));
}

/** Case is ignored, because on macOS and Windows `.GitHub` is checked out into `.github`. */
export function isProtected(path: string, extra: string[]): boolean {
  const patterns = [...Object.values(builtInProtected).flat(), ...extra];
  return patterns.some((pattern) => matchesPath(pattern.toLowerCase(), path.toLowerCase()));
}

export function isTestFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (/\.(?:md|rst|adoc)$/i.test(name)) return false;
  return testFolder.test(path) || Object.values(testFileNames).some((pattern) => pattern.test(name));
}
