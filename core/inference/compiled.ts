import { line, reporting, type Stack } from "./stack.ts";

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
    return { name: "Go", lines };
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
    return { name: "Rust", lines };
  },
};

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
    return { name: wrapped ? "Maven (wrapper)" : "Maven", lines };
  },
};

export const gradle: Stack = {
  reads: /^(build|settings)\.gradle(\.kts)?$/,
  infer(folder) {
    const file = folder.paths.find((path) => gradle.reads.test(path));
    // A project with both builds runs the same tests in each.
    if (!file || folder.has("pom.xml")) return null;
    const some = (pattern: RegExp): boolean => folder.paths.some((path) => pattern.test(path));
    const wrapped = folder.has("gradlew") && folder.has("gradle/wrapper/gradle-wrapper.jar");
    // A wrapper that was committed from Windows is not executable, and old ones are not written for sh.
    const program = `${wrapped ? "bash ./gradlew" : "gradle"} --no-daemon`;
    const isMultiplatform = some(/(^|\/)src\/(common|jvm)Test\//);
    const task = !isMultiplatform ? "test" : some(/(^|\/)src\/jvm(Main|Test)\//) ? "jvmTest" : "allTests";
    const lines = [
      line(
        "setup",
        `${program} --quiet dependencies`,
        "It fetches Gradle's plugins. The gate fetches the rest.",
      ),
      reporting(
        `${program} ${task}`,
        wrapped ? "The wrapper gradlew pins Gradle's version." : `${file} is Gradle's.`,
        "**/build/test-results/*",
      ),
    ];
    const doubt =
      task === "jvmTest"
        ? "Of Kotlin Multiplatform's tests, the draft runs those on the JVM. The task allTests runs the others too."
        : some(/(^|\/)src\/main\/AndroidManifest\.xml$/)
          ? "An Android build needs the Android SDK, so give the project an image that has it."
          : undefined;
    return { name: wrapped ? "Gradle (wrapper)" : "Gradle", lines, doubt };
  },
};
