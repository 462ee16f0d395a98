import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props<Key> {
  label: string;
  options: { key: Key; name: string; icon: LucideIcon; changed?: boolean }[];
  chosen: Key;
  onChange(key: Key): void;
}

/** A row of buttons, of which one is pressed. */
export function Switch<Key extends string>({ label, options, chosen, onChange }: Props<Key>): ReactNode {
  return (
    <fieldset aria-label={label} className="flex shrink-0 rounded-md bg-sunken p-0.5">
      {options.map(({ key, name, icon: Icon, changed }) => (
        <button
          key={key}
          type="button"
          aria-pressed={key === chosen}
          onClick={() => onChange(key)}
          className="flex min-h-6 pointer-coarse:min-h-8 items-center gap-1.5 rounded px-2 font-medium text-muted text-xs hover:text-ink aria-pressed:bg-surface aria-pressed:text-ink aria-pressed:ring-1 aria-pressed:ring-edge"
        >
          <Icon aria-hidden className="size-3.5" />
          {name}
          {changed && (
            <span className="size-1.5 rounded-full bg-fuchsia-500">
              <span className="sr-only">(changed)</span>
            </span>
          )}
        </button>
      ))}
    </fieldset>
  );
}
