import { expect, test } from "vitest";
import { addService } from "../../cli/service-option.ts";
import { hostSchema } from "../../core/contracts/boxes/network.ts";
import { defaultProjectSettings, projectSettingsSchema } from "../../core/contracts/projects/project.ts";
import { allows, hostEntry, parseTarget } from "../../core/policy/boxes/hosts.ts";
import {
  refuseClashingSurroundings,
  refuseUnusableSurroundings,
} from "../../core/policy/boxes/surroundings.ts";
import { masking } from "../../sandbox/container/masking.ts";
import { withVariables } from "../../sandbox/container/network/plan.ts";

test.each([
  ["example.test:443", true],
  ["EXAMPLE.test.:80", true],
  ["example.test:22", false],
  ["www.example.test:443", false],
  ["a.b.cdn.test:443", true],
  ["cdn.test:443", false],
  ["evilcdn.test:443", false],
  ["git.test:8443", true],
  ["git.test:443", false],
  ["%5B2001%3Adb8%3A%3A1%5D%3A443", true],
])("a list of hosts judges %s", (asked, allowed) => {
  const target = parseTarget(asked);
  expect(allows(["example.test", "*.cdn.test", "git.test:8443", "[2001:db8::1]"], target)).toBe(allowed);
  expect(allows([hostSchema.parse(hostEntry(target))], target)).toBe(true);
});

test("what is no host is neither asked for nor listed", () => {
  for (const text of [
    "a;b:80",
    "$(a):80",
    "*.a.test:80",
    "-a:80",
    "a:0",
    "a:65536",
    "a",
    `${"a".repeat(300)}:80`,
  ])
    expect(parseTarget(text), text).toBeNull();
  for (const text of ["*", "*.com", "https://a.test", "a.test/path", "a b", ""])
    expect(hostSchema.safeParse(text).success, text).toBe(false);
});

const db = { image: "postgres:18", port: 5432 };

test.each([
  [{ box: "process", network: "restricted" }, "--network open"],
  [{ box: "process", network: "none" }, "--box container"],
  [{ box: "process", services: { db } }, "--service"],
  [{ box: "process", dockerfile: "Dockerfile" }, "--dockerfile"],
  [{ box: "process", setupCredentials: ["A"] }, "--setup-credentials"],
  [{ image: "a", dockerfile: "Dockerfile" }, "--image"],
  [{ services: { db, other: db } }, "another port"],
  [{ credentials: ["A"], gateCredentials: ["A"] }, "Take it out"],
])("%j is refused with a remedy", (settings, remedy) => {
  expect(() => refuseClashingSurroundings({ ...defaultProjectSettings, ...settings })).toThrow(
    expect.objectContaining({ remedy: expect.stringContaining(remedy) }),
  );
});

test.each([
  [{ image: "My Image" }, "image"],
  [{ image: "Node:22" }, "image"],
  [{ image: "node:" }, "image"],
  [{ image: "https://ghcr.io/team/tools" }, "image"],
  [{ image: "docker pull node" }, "image"],
  [{ image: `node@sha256:${"a".repeat(40)}` }, "image"],
  [{ image: "bad..host-/tools" }, "image"],
  [{ image: "a".repeat(256) }, "image"],
  [{ image: `${"a".repeat(100_000)}!` }, "image"],
  [{ services: { db: { ...db, image: "postgres::18" } } }, "services.db.image"],
  [{ cpus: 1e-10 }, "cpus"],
  [{ cpus: 1e9 }, "cpus"],
  [{ memoryMb: 4 * 2 ** 30 }, "memoryMb"],
  [{ processes: 1e9 }, "processes"],
])(
  "what Docker cannot start is refused at its field when it is new, and only then (%#)",
  (settings, path) => {
    const project = { ...defaultProjectSettings, ...settings };
    for (const before of [undefined, defaultProjectSettings])
      expect(() => refuseUnusableSurroundings(project, before)).toThrow(
        expect.objectContaining({ hints: { fields: [{ path, message: expect.stringContaining("Give") }] } }),
      );
    expect(() => refuseUnusableSurroundings({ ...project, diskMb: 99 }, project)).not.toThrow();
  },
);

test.each([
  "node",
  "node:22.1-Bookworm_slim",
  "ghcr.io/team/my__tools--ci:1.4",
  "Registry.test:5000/tools",
  "[::1]:5000/tools",
  `node:22@sha256:${"a".repeat(64)}`,
  `sha256:${"a".repeat(64)}`,
])("%s is an image", (image) => {
  expect(() => refuseUnusableSurroundings({ ...defaultProjectSettings, image })).not.toThrow();
});

test("a Dockerfile outside the repository is refused", () => {
  for (const path of ["/Dockerfile", "../Dockerfile", "a/../../Dockerfile", "./"])
    expect(projectSettingsSchema.shape.dockerfile.safeParse(path).success, path).toBe(false);
});

test("--service takes values with commas, and refuses a key that it does not know", () => {
  expect(addService("db:image=pg:18,port=1,env.A=x,y=z,arg=-c,arg=a=b,var.URL={host}")).toEqual({
    db: { image: "pg:18", port: 1, env: { A: "x,y=z" }, args: ["-c", "a=b"], variables: { URL: "{host}" } },
  });
  for (const typed of ["postgres", "db:imag=pg", "db:port=five"])
    expect(() => addService(typed)).toThrow("keys");
});

test("a secret is masked wherever the stream is cut, and the length stays", () => {
  const text = "a secret-value b\nsecret-value, secret-val";
  for (let cut = 0; cut <= text.length; cut++) {
    let written = "";
    const sink = masking(["secret-value"], (chunk) => (written += chunk));
    for (const part of [text.slice(0, cut), text.slice(cut)]) sink.write(Buffer.from(part));
    sink.end();
    expect(written).toBe("a ************ b\n************, secret-val");
  }
});

test("a service's variables win over the manifest's, and a credential over both", () => {
  const spec = { env: { MODE: "test", DB_PORT: "15432", URL: "manifest" } };
  const plan = { proxy: null, services: { db: { port: 5432, variables: { URL: "service" } } } };
  expect(withVariables(spec, plan, { env: { URL: "credential" } }).env).toEqual({
    MODE: "test",
    DB_HOST: "127.0.0.1",
    DB_PORT: "5432",
    URL: "credential",
  });
});
