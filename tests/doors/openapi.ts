import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";

export function openApiTests(factory) {
  const ask = (path, init) =>
    fetch(factory.url + path, { headers: { authorization: `Bearer ${factory.token()}` }, ...init });
  const read = async () => (await ask("/api/v1/openapi.json")).json();
  const schemaOf = ({ content }) => content["application/json"].schema;

  test("it is valid OpenAPI 3.1, has every action, and takes a token", async () => {
    const document = await read();
    const validator = new Validator();
    expect([await validator.validate(structuredClone(document)), validator.version]).toEqual([
      { valid: true },
      "3.1",
    ]);
    // OpenAPI's own schema takes anything for a schema.
    const ajv = new Ajv2020();
    const operations = Object.values(document.paths).flatMap(({ post }) => post ?? []);
    for (const { requestBody, responses } of operations)
      for (const schema of [requestBody, responses[200]].map(schemaOf)) {
        ajv.validateSchema(schema, true);
        // Inside the document, such a reference would point at the document's root.
        expect(JSON.stringify(schema)).not.toContain('"$ref"');
      }
    expect(operations.map((it) => [it.operationId, it["x-role"]])).toEqual(
      (await factory.act("actions")).map(({ name, role }) => [name, role]),
    );
    expect((await ask("/api/v1/openapi.json", { headers: {} })).status).toBe(401);
  });

  test("real requests, answers and refusals are as it describes them", async () => {
    const [{ paths, components }, shop] = await Promise.all([read(), factory.project()]);
    const ajv = new Ajv2020({ validateFormats: false, allowUnionTypes: true });
    const card = await shop.card();
    await card.waitsOn("merge");
    for (const [name, input, status] of [
      ["card.create", { project: shop.name, title: "Later" }, 200],
      ["card.show", { project: shop.name, card: card.id }, 200],
      ["card.show", { project: shop.name, card: "one" }, 400],
      ["card.create", { project: shop.name, title: "Later", colour: "red" }, 400],
    ]) {
      const path = `/api/v1/actions/${name}`;
      const { requestBody, responses } = paths[path].post;
      const response = await ask(path, { method: "POST", body: JSON.stringify(input) });
      expect([response.status, ajv.validate(schemaOf(requestBody), input)]).toEqual([status, status === 200]);
      ajv.validate(schemaOf(responses[status] ?? components.responses.Refusal), await response.json());
      expect(ajv.errors).toBeNull();
    }
  });
}
