import { type ReactNode, useEffect, useState } from "react";
import { subscribe } from "../api/changes.ts";
import { Remedy } from "../ui/remedy.tsx";
import { useInstallation } from "./installation.tsx";

const LOST = "The connection is lost, so this page may be out of date. Trying again…";

export function Banner(): ReactNode {
  const { data, refusal } = useInstallation().status;
  const [lost, setLost] = useState(false);
  useEffect(() => subscribe(({ topic }) => setLost(topic === "lost")), []);
  const problem = lost ? LOST : refusal ? `${refusal.message} ${refusal.remedy}` : data?.problem;
  return (
    <div role="status">
      {problem && (
        <Remedy className="border-warn/40 border-b bg-warn-soft px-4 py-2 text-center">{problem}</Remedy>
      )}
    </div>
  );
}
