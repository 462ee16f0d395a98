import { Hono } from "hono";
import { z } from "zod";
import { httpStatus, refusalCodes } from "../../core/contracts/refusal.ts";
import packageJson from "../../package.json" with { type: "json" };
import type { Action, PanelServices } from "../action.ts";
import { toolName } from "../tools.ts";
import { authenticate } from "./sessions.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;
type Content = { "application/json": { schema: JsonSchema } };

export interface Operation {
  operationId: string;
  summary: string;
  description: string;
  tags: [string];
  "x-role": string;
  "x-mcp-tool"?: string;
  requestBody: { content: Content };
  responses: { 200: { description: string; content: Content }; default: { $ref: string } };
}

/** An action's tag is the first word of its name, unless that belongs to one of these. */
const tags: Record<string, string[]> = {
  cards: ["card", "board", "inbox", "answer", "pickup", "releases"],
  projects: ["project", "credential", "doctor"],
  roles: ["lead", "product"],
  spending: ["spending", "price", "metrics", "insights"],
  people: ["person", "invitation", "token", "chat", "sign-in-link", "password-link"],
  installation: ["status", "adapters", "actions", "audit", "event"],
};

function tagOf(name: string): string {
  const [word = name] = name.split(".");
  return Object.keys(tags).find((tag) => tags[tag]?.includes(word)) ?? word;
}

function contentOf(type: z.ZodType, io: "input" | "output"): Content {
  const { $schema: _, ...schema } = z.toJSONSchema(type, {
    io,
    // Later versions add fields to answers, and a generated client must not refuse those.
    override({ jsonSchema }) {
      if (io === "output" && jsonSchema.additionalProperties === false)
        delete jsonSchema.additionalProperties;
    },
  });
  return { "application/json": { schema } };
}

const operationOf = (
  name: string,
  { summary, role, input, output, audit, quiet, tool }: Action,
): Operation => ({
  operationId: name,
  summary,
  description: `It takes the ${role} role${audit ? " and the write scope" : ""}${audit && !quiet ? ", and is audited" : ""}.`,
  tags: [tagOf(name)],
  "x-role": role,
  ...(tool && { "x-mcp-tool": toolName(name) }),
  requestBody: { content: contentOf(input, "input") },
  responses: {
    200: { description: "Done", content: contentOf(output, "output") },
    default: { $ref: "#/components/responses/Refusal" },
  },
});

const refusal = {
  description: `Refused: ${Object.entries(httpStatus)
    .map(([code, status]) => `${code} (${status})`)
    .join(", ")}, or internal (500).`,
  content: contentOf(
    z.object({
      error: z.object({
        code: z.enum([...refusalCodes, "internal"]),
        message: z.string(),
        remedy: z.string(),
        fields: z
          .array(z.object({ path: z.string(), message: z.string() }))
          .optional()
          .describe("The parts of the input that are at fault"),
      }),
    }),
    "output",
  ),
};

const otherPaths = {
  "/api/v1/changes": {
    get: {
      operationId: "changes",
      summary: "Server-sent events that name what to read again",
      tags: ["installation"],
      responses: {
        200: { description: "A stream", content: { "text/event-stream": { schema: { type: "string" } } } },
        default: { $ref: "#/components/responses/Refusal" },
      },
    },
  },
  "/api/v1/files/{id}": {
    get: {
      operationId: "file",
      summary: "A gate's artifact, or a picture of a page",
      tags: ["cards"],
      parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer" } }],
      responses: {
        200: {
          description: "A picture under its own type, and any other file as a download",
          content: { "image/*": {}, "application/octet-stream": {} },
        },
        default: { $ref: "#/components/responses/Refusal" },
      },
    },
  },
  "/api/v1/work/{job}/{commit}": {
    get: {
      operationId: "work",
      summary: "A job's commits as a git bundle, at the path that card.work gives",
      tags: ["cards"],
      parameters: ["job", "commit"].map((name) => ({
        name,
        in: "path",
        required: true,
        schema: { type: "string" },
      })),
      responses: {
        200: { description: "A download", content: { "application/octet-stream": {} } },
        default: { $ref: "#/components/responses/Refusal" },
      },
    },
  },
  "/healthz": {
    get: {
      operationId: "health",
      summary: "Whether database, sandbox, worker and engine are ready",
      tags: ["installation"],
      security: [],
      responses: { 200: { description: "Ready" }, 503: { description: "Not ready" } },
    },
  },
};

function openApiDocument(publicUrl: string, actionsByName: ReadonlyMap<string, Action>): object {
  const actions = [...actionsByName].map(([name, action]) => [
    `/api/v1/actions/${name}`,
    { post: operationOf(name, action) },
  ]);
  return {
    openapi: "3.1.0",
    info: { title: "BeeverForge", version: packageJson.version, description: packageJson.description },
    servers: [{ url: publicUrl }],
    security: [{ token: [] }],
    tags: [...new Set([...Object.keys(tags), ...[...actionsByName.keys()].map(tagOf)])].map((name) => ({
      name,
    })),
    paths: { ...Object.fromEntries(actions), ...otherPaths },
    components: {
      securitySchemes: {
        token: { type: "http", scheme: "bearer", description: "From: beeverforge token create" },
      },
      responses: { Refusal: refusal },
    },
  };
}

export function openApiRoutes(services: PanelServices): Hono {
  let document: object | undefined;
  return new Hono().get("/api/v1/openapi.json", async (c) => {
    await authenticate(services, c);
    document ??= openApiDocument(services.publicUrl, services.actions);
    return c.json(document);
  });
}
