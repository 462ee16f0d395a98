import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import addFormats from "ajv-formats";

// The package's entry point would load every edition's description, some 400 MB.
const file = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
const { paths, components } = JSON.parse(readFileSync(file, "utf8"));

/** GitHub's guides give these for any route, though the description lists them on few. */
const GENERAL_STATUSES = [400, 401, 403, 404, 410, 422, 429];

const ajv = addFormats(new Ajv({ strict: false, validateSchema: false, inlineRefs: false, logger: false }));
const added = new Set();
const validators = new Map();

function resolve(node) {
  const [, , kind, name] = node?.$ref?.split("/") ?? [];
  return kind ? components[kind][name] : node;
}

/** OpenAPI 3.0 as JSON Schema. Ajv gets a shared schema only once something refers to it. */
function translate(node) {
  if (Array.isArray(node)) return node.map(translate);
  if (typeof node !== "object" || node === null) return node;
  if (node.$ref) {
    const name = node.$ref.split("/").pop();
    if (!added.has(name)) {
      added.add(name);
      ajv.addSchema(translate(resolve(node)), name);
    }
    return { $ref: name };
  }
  const { nullable, example, examples, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, translate(value)]));
  return nullable ? { if: { type: "null" }, else: schema } : schema;
}

function problems(schema, value, dataVar) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(translate(schema)));
  const validate = validators.get(schema);
  return validate(value) ? [] : [ajv.errorsText(validate.errors, { dataVar })];
}

const jsonSchemaOf = (part) => resolve(part)?.content?.["application/json"]?.schema;

const routes = Object.entries(paths)
  .map(([template, methods]) => ({
    methods,
    names: [...template.matchAll(/{(.+?)}/g)].map(([, name]) => name),
    pattern: new RegExp(`^${template.replace(/{.+?}/g, "([^/]+)")}$`),
  }))
  .sort((a, b) => a.names.length - b.names.length);

/** The described operation for a request, with the values in its path. */
export function findOperation(method, path) {
  const route = routes.find(({ methods, pattern }) => methods[method.toLowerCase()] && pattern.test(path));
  if (!route) return {};
  const values = route.pattern.exec(path).slice(1).map(decodeURIComponent);
  return {
    operation: route.methods[method.toLowerCase()],
    params: Object.fromEntries(route.names.map((name, index) => [name, values[index]])),
  };
}

function parameterProblems(operation, place, values) {
  return Object.entries(values).flatMap(([name, text]) => {
    const parameter = operation.parameters?.map(resolve).find((it) => it.in === place && it.name === name);
    if (!parameter) return [`${place} parameter ${name} is not described`];
    const isText = resolve(parameter.schema).type === "string" || !/^(0|[1-9]\d*|true|false)$/.test(text);
    return problems(parameter.schema, isText ? text : JSON.parse(text), name);
  });
}

function bodyProblems(operation, body) {
  const schema = resolve(jsonSchemaOf(operation.requestBody));
  if (body === undefined) return operation.requestBody?.required ? ["the body is missing"] : [];
  if (!schema) return ["no body is described"];
  // The schemas allow other fields, as GitHub does by ignoring them, which would hide a misspelling.
  const known = [schema, ...(schema.oneOf ?? [])].flatMap((it) => Object.keys(it.properties ?? {}));
  const unknown = Object.keys(body ?? {}).filter((name) => !known.includes(name));
  return [...problems(schema, body, "body"), ...unknown.map((name) => `body/${name} is not described`)];
}

export const requestProblems = (operation, { params, query, body }) => [
  ...parameterProblems(operation, "path", params),
  ...parameterProblems(operation, "query", query),
  ...bodyProblems(operation, body),
];

export function replyProblems(operation, { status, body }) {
  if (status === 304) return [];
  const described = operation.responses[status];
  if (!described && !GENERAL_STATUSES.includes(status)) return [`status ${status} is not described`];
  const schema = jsonSchemaOf(described) ?? (status >= 400 && components.schemas["basic-error"]);
  return schema ? problems(schema, body, "reply") : [];
}

const BLANK_FORMATS = { uri: "http://127.0.0.1/", "date-time": "2020-01-01T00:00:00Z" };

function fill(node, value) {
  const schema = resolve(node);
  if (value === null || (value === undefined && schema.nullable)) return null;
  if (schema.properties) {
    const missing = (schema.required ?? []).filter((name) => value?.[name] === undefined);
    const nested = Object.keys(value ?? {}).filter((name) => value[name] && schema.properties[name]);
    const filled = [...missing, ...nested].map((name) => [
      name,
      fill(schema.properties[name], value?.[name]),
    ]);
    return { ...value, ...Object.fromEntries(filled) };
  }
  const blanks = { string: BLANK_FORMATS[schema.format] ?? "", boolean: false, array: [], object: {} };
  return value ?? schema.enum?.[0] ?? blanks[schema.type] ?? schema.minimum ?? 0;
}

/** `value` with a blank for each field that the named schema requires and that the fake has no use for. */
export const shaped = (name, value) => fill(components.schemas[name], value);
