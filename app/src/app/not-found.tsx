import type { ReactNode } from "react";
import { TextLink } from "../ui/link.tsx";
import { Empty } from "../ui/states.tsx";

export default function NotFound(): ReactNode {
  return (
    <main className="mx-auto max-w-lg px-4 py-24">
      <title>Not found · BeeverForge</title>
      <Empty title="There is no such page">
        <TextLink href="/">See what needs you</TextLink>
      </Empty>
    </main>
  );
}
