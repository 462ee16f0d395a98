"use client";

import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { Operation } from "../../../actions/http/openapi.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { SearchField } from "../ui/forms/search-field.tsx";
import { TextLink } from "../ui/link.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Command, Section } from "../ui/text.tsx";
import { OperationRow } from "./operation.tsx";

const DOCUMENT = "/api/v1/openapi.json";

interface Document {
  tags: { name: string }[];
  paths: Record<string, { post?: Operation }>;
  components: { responses: { Refusal: { description: string } } };
}

async function readDocument(): Promise<Document> {
  const response = await fetch(DOCUMENT).catch(() => null);
  if (response?.ok) return response.json();
  throw new Refusal("unavailable", "The reference could not be read.", "Check that BeeverForge is running.");
}

function HowToCall({ refusals }: { refusals: string }): ReactNode {
  return (
    <div className="grid gap-3 md:grid-cols-2">
      <div className="box p-4">
        <Section title="HTTP">
          <Command>POST /api/v1/actions/NAME</Command>
          <p className="text-muted">
            Send JSON, with an <TextLink href="/settings/tokens">API token</TextLink> as the bearer. For
            generators there is{" "}
            <a href={DOCUMENT} className="link">
              openapi.json
            </a>
            .
          </p>
          <p className="text-muted text-xs">{refusals}</p>
        </Section>
      </div>
      <div className="box p-4">
        <Section title="Your own agent">
          <Command>beeverforge mcp</Command>
          <p className="text-muted">
            Add this to your agent as an MCP server, and it can file and follow cards with the actions that
            are marked MCP. None of them can approve a merge or a release.
          </p>
        </Section>
      </div>
    </div>
  );
}

function Operations({ document, search }: { document: Document; search: string }): ReactNode {
  const words = search.toLowerCase().split(/\s+/);
  const found = Object.values(document.paths)
    .flatMap(({ post }) => post ?? [])
    .filter((it) => {
      const text = [it.operationId, it.summary, it["x-role"], it["x-mcp-tool"] && "mcp"]
        .join(" ")
        .toLowerCase();
      return words.every((word) => text.includes(word));
    });
  if (found.length === 0) return <Empty title="No action matches" />;
  return document.tags.map(({ name }) => {
    const own = found.filter(({ tags }) => tags.includes(name));
    return (
      own.length > 0 && (
        <Section key={name} title={name.replace(/^./, (first) => first.toUpperCase())}>
          <div className="box divide-y">
            {own.map((operation) => (
              <OperationRow key={operation.operationId} operation={operation} />
            ))}
          </div>
        </Section>
      )
    );
  });
}

export function ReferencePage(): ReactNode {
  const [document, setDocument] = useState<Document>();
  const [search, setSearch] = useState("");
  const { refusal, attempt } = useAttempt();
  const reload = (): Promise<void> => attempt(() => readDocument().then(setDocument));
  const load = useEffectEvent(reload);
  useEffect(() => void load(), []);
  const field = <SearchField label="Find an action" value={search} onChange={setSearch} />;
  return (
    <Page title="API reference" width="medium" actions={field}>
      {!document && <Pending live={{ refusal, reload }} />}
      {document && !search && <HowToCall refusals={document.components.responses.Refusal.description} />}
      {document && <Operations document={document} search={search} />}
    </Page>
  );
}
