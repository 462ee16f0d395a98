import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { showRecord } from "./records.ts";

export function LogButton({ step, name }: { step: number; name: string }): ReactNode {
  return (
    <span className="-my-0.5 shrink-0">
      <Button look="quiet" aria-label={`Log of ${name}`} onClick={() => showRecord("log", { step })}>
        Log
      </Button>
    </span>
  );
}
