import { afterAll, beforeAll, describe } from "vitest";
import { startFactory } from "../support/factory.ts";
import { auditTests } from "./audit.ts";
import { guardTests } from "./guards.ts";
import { passwordTests } from "./passwords.ts";
import { releaseTests } from "./release.ts";
import { retryTests } from "./retries.ts";
import { roleTests } from "./roles.ts";
import { databaseBeforePasswords, upgradeTests } from "./upgrade.ts";

let started = null;
const factory = new Proxy({}, { get: (_, name) => started[name] });

beforeAll(async () => {
  const env = { BEEVERFORGE_PROXIES: "1", BEEVERFORGE_ALLOWED_HOSTS: "panel" };
  started = await startFactory({ database: await databaseBeforePasswords(), env });
});
afterAll(() => started?.stop());

describe("data from before there were passwords", () => upgradeTests(factory));
describe("roles and tokens", () => roleTests(factory));
describe("passwords and invitations", () => passwordTests(factory));
describe("retries and stale pages", () => retryTests(factory));
describe("the audit log", () => auditTests(factory));
describe("production", () => releaseTests(factory));
describe("strangers", () => guardTests(factory));
