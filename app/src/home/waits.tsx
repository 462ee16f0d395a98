import { type ReactNode, useState } from "react";
import { isOwner } from "../../../core/policy/board/owners.ts";
import type { OutputOf } from "../../../main/client.ts";
import { counted } from "../card/counted.ts";
import { useInstallation } from "../shell/installation.tsx";
import { Checkbox } from "../ui/forms/field.tsx";
import { Empty } from "../ui/states.tsx";
import { readItem, writeItem } from "../ui/storage.ts";
import { WaitList } from "./wait-list.tsx";

/** The browser remembers this choice for each person. */
function useOnlyMine(login: string): [boolean, (mine: boolean) => void] {
  const item = `only-mine:${login}`;
  const [mine, setMine] = useState(() => readItem(item) === "true");
  function choose(next: boolean): void {
    setMine(next);
    writeItem(item, String(next));
  }
  return [mine, choose];
}

/** Everybody's waits, or those of the person's own cards. */
export function Waits({ inbox: { waits, reports } }: { inbox: OutputOf<"inbox"> }): ReactNode {
  const login = useInstallation().status.data?.login ?? "";
  const [mine, choose] = useOnlyMine(login);
  const shown = waits.filter((wait) => !mine || isOwner(login, wait));
  const hidden = waits.length - shown.length;
  const calm = (
    <Empty title={hidden > 0 ? "None of your cards needs you" : "Nothing needs you"}>
      <p>A job that waits for a person shows up here.</p>
    </Empty>
  );
  return (
    <div className="space-y-3">
      <div className="flex flex-wrap items-center gap-x-3">
        <Checkbox checked={mine} onChange={choose} className="min-h-6 pointer-coarse:min-h-9 font-medium">
          Only mine
        </Checkbox>
        <p role="status" className="text-muted">
          {hidden > 0 && `${counted(hidden, "other wait")} hidden`}
        </p>
      </div>
      <WaitList key={String(mine)} waits={shown} empty={reports.length === 0 && calm} />
    </div>
  );
}
