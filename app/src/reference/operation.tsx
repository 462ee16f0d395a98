import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { JsonSchema, Operation } from "../../../actions/http/openapi.ts";
import { Badge } from "../ui/badge.tsx";
import { CopyField } from "../ui/forms/copy-field.tsx";
import { propertiesOf, sampleOf, typeOf } from "./schema.ts";

function Fields({ of, isInput }: { of: JsonSchema; isInput: boolean }): ReactNode {
  const properties = propertiesOf(of);
  if (properties.length === 0) return null;
  return (
    <ul className="space-y-1.5 border-l pl-3">
      {properties.map(({ name, schema, required }) => (
        <li key={name} className="space-y-1">
          <p className="flex flex-wrap items-baseline gap-x-2">
            <code className="font-medium text-[13px]">{name}</code>
            <span className="text-muted text-xs">
              {typeOf(schema)}
              {schema.default !== undefined && `, by default ${JSON.stringify(schema.default)}`}
            </span>
            {isInput && required && <span className="text-warn text-xs">required</span>}
          </p>
          {schema.description && <p className="text-muted text-xs">{schema.description}</p>}
          <Fields of={schema} isInput={isInput} />
        </li>
      ))}
    </ul>
  );
}

function Details({ operation }: { operation: Operation }): ReactNode {
  const { operationId: name, description, requestBody, responses, "x-mcp-tool": tool } = operation;
  const input = requestBody.content["application/json"].schema;
  const output = responses[200].content["application/json"].schema;
  const sample = JSON.stringify(sampleOf(input));
  const curl = `curl -H "Authorization: Bearer $TOKEN" --json '${sample}' ${location.origin}/api/v1/actions/${name}`;
  return (
    <div className="space-y-4 px-3 pb-4 sm:pl-9">
      <p className="text-muted">
        {description} {tool && `Its MCP tool is ${tool}.`}
      </p>
      <div className="grid gap-4 md:grid-cols-2">
        <div className="space-y-2">
          <h3 className="font-medium">Input{propertiesOf(input).length === 0 && ": none"}</h3>
          <Fields of={input} isInput />
        </div>
        <div className="space-y-2">
          <h3 className="font-medium">
            Answer <span className="font-normal text-muted text-xs">{typeOf(output)}</span>
          </h3>
          <Fields of={output} isInput={false} />
        </div>
      </div>
      <div className="space-y-2">
        <CopyField label={`${name} with curl`} value={curl} />
        <CopyField label={`${name} with the CLI`} value={`beeverforge act ${name} --input '${sample}'`} />
      </div>
    </div>
  );
}

export function OperationRow({ operation }: { operation: Operation }): ReactNode {
  const { operationId: name, summary, "x-role": role, "x-mcp-tool": tool } = operation;
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)} className="group">
      <summary className="flex list-none gap-2 rounded-lg px-3 py-2 -outline-offset-2 hover:bg-sunken">
        <ChevronRight size={16} className="mt-0.5 shrink-0 text-muted group-open:rotate-90" />
        <span className="min-w-0 grow gap-3 sm:flex">
          <code className="block shrink-0 font-medium text-[13px] leading-5 sm:w-40">{name}</code>
          <span className="text-muted">{summary}</span>
        </span>
        <span className="flex shrink-0 items-end gap-1 max-sm:flex-col sm:items-start">
          {tool && <Badge tone="accent">MCP</Badge>}
          <Badge>{role}</Badge>
        </span>
      </summary>
      {isOpen && <Details operation={operation} />}
    </details>
  );
}
