import { type Folder, line, reporting, type Stack } from "./stack.ts";

/** Official images that have git, for the toolchains that the default image lacks. */
export const images = { go: "golang:1", cargo: "rust:1", mvn: "maven:3-eclipse-temurin-21" };

export const go: Stack = {
  reads: /^go\.work$/,
  infer(folder) {
    if (!folder.has("go.mod") && !folder.has("go.work")) return null;
    // In a workspace, ./... stops at the first module's edge.
    const [packages, mark] = folder.has("go.work")
      ? ["$(go list -m -f '{{.Dir}}/...')", "go.work lists Go modules"]
      : ["./...", "go.mod makes this a Go module"];
    const example = folder.paths.find((path) => path.endsWith("_test.go"));
    const tests = example
      ? `There are tests, such as ${example}.`
      : "It builds every package. None has tests yet.";
    const lines = [
      line("setup", "go mod download", `${mark}.`),
      line("vet", `go vet ${packages}`, "It comes with Go, and finds what the compiler lets pass."),
      line("test", `go test ${packages}`, tests),
    ];
    return { name: "Go", lines, image: images.go };
  },
};

export const rust: Stack = {
  reads: /^Cargo\.toml$/,
  infer(folder) {
    if (!folder.has("Cargo.toml")) return null;
    const locked = folder.has("Cargo.lock") ? " --locked" : "";
    const lines = [
      line(
        "setup",
        `cargo fetch${locked}`,
        locked ? "Cargo.lock pins the crates." : "Cargo.toml lists the crates.",
      ),
      /^\s*\[workspace[\].]/m.test(folder.text("Cargo.toml"))
        ? line("test", `cargo test --workspace${locked}`, "Cargo.toml declares a workspace.")
        : line("test", `cargo test${locked}`, "Cargo runs the unit, integration and documentation tests."),
    ];
    return { name: "Rust", lines, image: images.cargo };
  },
};

/** Picks the oldest long-term JDK that builds the release in pom.xml, since old plugins fail on newer ones. */
function mavenImage(folder: Folder): string {
  const named = /<(?:java\.version|(?:maven\.compiler\.)?(?:release|source))>\s*(?:1\.)?(\d+)\s*</.exec(
    folder.text("pom.xml"),
  );
  if (!named) return images.mvn;
  const release = Number(named[1]);
  // Projects that still target 8 or 11 mostly test with libraries that need 17.
  const jdk = release < 8 ? 8 : ([17, 21, 25].find((it) => it >= release) ?? release);
  return `maven:3-eclipse-temurin-${jdk}`;
}

export const maven: Stack = {
  reads: /^pom\.xml$/,
  infer(folder) {
    if (!folder.has("pom.xml")) return null;
    const wrapped = folder.has("mvnw") && folder.has(".mvn/wrapper/maven-wrapper.properties");
    // A wrapper that was committed from Windows is not executable. Maven's image sets MAVEN_CONFIG to a folder,
    // which older wrappers would pass on as an argument.
    const mvn = `${wrapped ? "MAVEN_CONFIG= sh ./mvnw" : "mvn"} --batch-mode`;
    const lines = [
      line(
        "setup",
        `${mvn} --quiet --fail-never dependency:go-offline`,
        "It fetches what pom.xml lists, once. The gate fetches whatever it misses.",
      ),
      reporting(
        `${mvn} test`,
        wrapped ? "The wrapper mvnw pins Maven's version." : "pom.xml is Maven's.",
        "**/target/surefire-reports",
      ),
    ];
    return { name: wrapped ? "Maven (wrapper)" : "Maven", lines, image: mavenImage(folder) };
  },
};
