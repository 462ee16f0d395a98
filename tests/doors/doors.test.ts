import { describe } from "vitest";
import { sharedFactory } from "../support/factory.ts";
import { contextTests } from "./context.ts";
import { initTests } from "./init.ts";
import { mcpTests } from "./mcp.ts";
import { openApiTests } from "./openapi.ts";
import { terminalTests } from "./terminal.ts";

const factory = sharedFactory();

describe.concurrent("project init", () => initTests(factory));
describe.concurrent("the OpenAPI document", () => openApiTests(factory));
describe.concurrent("beeverforge mcp", () => mcpTests(factory));
describe.concurrent("attachments, context and the thread", () => contextTests(factory));
describe.concurrent("the CLI's output", () => terminalTests(factory));
