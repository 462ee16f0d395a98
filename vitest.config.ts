import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

const postgres = { globalSetup: "tests/support/global-setup.ts" };
const printing = { disableConsoleIntercept: true };
const installing = { testTimeout: 1_800_000, hookTimeout: 1_800_000 };

/** A file belongs to the first project that lists it. docs/contributing.md says what each project needs. */
const projects = {
  bench: { ...postgres, ...printing, include: ["bench/*.bench.ts"] },
  scale: { ...postgres, ...printing, include: ["tests/scale/**/*.test.ts"], testTimeout: 3_600_000 },
  crash: {
    ...postgres,
    ...printing,
    include: ["tests/crash/**/*.test.ts"],
    // These mostly wait for restarts, so several run side by side.
    maxConcurrency: 6,
    testTimeout: 1_800_000,
  },
  compose: { ...installing, include: ["tests/compose/**/*.test.ts"] },
  registry: { ...installing, include: ["tests/package/**/*.test.ts"] },
  browser: { ...postgres, include: ["tests/panel/**/*.test.ts"] },
  gitea: { ...postgres, include: ["tests/hosts/**/*.test.ts"] },
  "docker-browser": {
    ...postgres,
    include: ["tests/trust/{changing-network,container-previews}.test.ts"],
    // Chromium drops its requests whenever another test's container joins the network, so these run last and alone.
    fileParallelism: false,
    sequence: { groupOrder: 1 },
  },
  agents: {
    ...postgres,
    include: [
      "tests/agents/*.test.ts",
      "tests/e2e/{claude-code,spending}.test.ts",
      "tests/harness/claude-code-cli.test.ts",
      "tests/sandbox/{container,dockerfiles,images}.test.ts",
    ],
    // An agent CLI keeps a core busy while it starts.
    maxConcurrency: 2,
  },
  docker: {
    ...postgres,
    include: [
      "tests/operating/standbys.test.ts",
      "tests/sandbox/{clones,standbys}.test.ts",
      "tests/trust/{artifact-containers,container-servers,credentials,disk,doctor,failing-commands,firewall,offer,removal,work-boxes}.test.ts",
    ],
  },
  "postgres-long": {
    ...postgres,
    include: [
      "tests/{addons,operating,trust}/**/*.test.ts",
      "tests/cli/up.test.ts",
      "tests/conventions/titles.test.ts",
      "tests/e2e/{log-parts,previews,prompts,workspace}.test.ts",
      "tests/e2e/{agents,blame,branches,git,merge-queue,parallel-gates,product,production,release-properties,releases,restarts,schedules,tech-lead,thread,wake-ups}.test.ts",
      "tests/people/single-sign-on.test.ts",
      "tests/sandbox/{service,work-properties}.test.ts",
    ],
  },
  programs: {
    include: [
      "tests/engine/{mirror,reverts,signing}.test.ts",
      "tests/formats/strict-shell.test.ts",
      "tests/gateway/{gateway,mcp,prices}.test.ts",
      "tests/harness/conformance.test.ts",
      "tests/layers.test.ts",
      "tests/sandbox/{engines,process,sessions}.test.ts",
      "tests/scans/judging.test.ts",
    ],
  },
  unit: {
    include: [
      "tests/*.test.ts",
      "tests/cli/{ports,settings}.test.ts",
      "tests/{formats,gateway,harness,kernel,scans,support}/**/*.test.ts",
      "tests/engine/{inngest-function,logs}.test.ts",
      "tests/sandbox/surroundings.test.ts",
    ],
    // Loading the modules anew for each file would take longer than the tests do.
    isolate: false,
    pool: "threads",
  },
  postgres: { ...postgres, include: ["tests/**/*.test.ts"], exclude: ["tests/e2e/dashboard.test.ts"] },
};

/** These files run once more, on the other engine. The dashboard's tests run only here. */
const inngest = {
  ...postgres,
  name: "inngest",
  include: ["tests/e2e/**/*.test.ts", "tests/hosts/line.test.ts", "tests/operating/stored.test.ts"],
  exclude: ["**/node_modules/**"],
  provide: { engine: "inngest" },
};

/** `--mode sample` leaves these out. They are slow, and cover the rarer cases or repeat others with another box or CLI. */
const unsampled = [
  "tests/crash/queue.test.ts",
  "tests/addons/notify.test.ts",
  "tests/agents/{conformance,equipment,floods,real-projects,spending,steering}.test.ts",
  "tests/e2e/{product,production,release-properties,restarts,tech-lead,wake-ups}.test.ts",
  "tests/hosts/{branches,clones,context,faults,gitea,github,releases,signatures}.test.ts",
  "tests/hosts/{gitlab-trackers,jira-faults,linear-faults,persons-pulls-edges,red-base,trackers,trackers-troubles}.test.ts",
  "tests/operating/{monitoring,receipt-keys,sandboxes,single-sign-on}.test.ts",
  "tests/panel/{every-page,issue-keys,persons-pull,pictures,previews,receipts,release-notes,schedules,setup,single-sign-on}.test.ts",
  "tests/sandbox/{clones,images}.test.ts",
  "tests/trust/{artifact-containers,artifacts,changing-network,container-servers,disk,failing-commands,pictures,previews,receipts,work-boxes}.test.ts",
  "tests/trust/{addresses,authorship,clones-combined,lively-pages,offer,process-servers,redraft,removal,second-up}.test.ts",
  "tests/trust/{conventions,drafted-file,mcp-servers,release-notes,rule-imports,spending}.test.ts",
];

const exclusive = Object.entries(projects).map(([name, options], index, all) => ({
  ...options,
  name,
  exclude: [
    "**/node_modules/**",
    ...(options.exclude ?? []),
    ...all.slice(0, index).flatMap(([, earlier]) => earlier.include),
  ],
}));

export default defineConfig(({ mode }) => ({
  // What an add-on's author imports, from the build.
  resolve: {
    alias: {
      "beeverforge/addon": resolve("dist/addon.js"),
      "beeverforge/conformance": resolve("dist/conformance/index.js"),
    },
  },
  test: {
    // Most tests wait on other processes, so even two cores keep three workers busy.
    maxWorkers: 3,
    // These only keep a broken test from hanging.
    testTimeout: 600_000,
    hookTimeout: 600_000,
    // A project does not get the command line's mode by itself.
    projects: [...exclusive, inngest].map((test) => ({
      extends: true,
      test: { ...test, mode, exclude: [...test.exclude, ...(mode === "sample" ? unsampled : [])] },
    })),
  },
}));
