"use client";

import type { ReactNode } from "react";
import { Button } from "../../ui/button.tsx";
import { Empty } from "../../ui/states.tsx";

export default function Crashed({ error }: { error: Error }): ReactNode {
  return (
    <div className="mx-auto max-w-lg py-16">
      <Empty title="This page failed">
        <p>{error.message}</p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Empty>
    </div>
  );
}
