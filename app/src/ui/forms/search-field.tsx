import { Search } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { useShortcut } from "../use-shortcut.ts";

interface Props {
  label: string;
  value: string;
  onChange(value: string): void;
}

/** A page's only search field. The `/` key focuses it. */
export function SearchField({ label, value, onChange }: Props): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useShortcut("/", () => input.current?.focus());
  return (
    <div className="relative min-w-0 grow sm:w-56 sm:grow-0">
      <Search
        size={14}
        className="pointer-events-none absolute top-1/2 left-2.5 -translate-y-1/2 text-muted"
      />
      <input
        ref={input}
        type="search"
        maxLength={200}
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        value={value}
        onChange={({ target }) => onChange(target.value)}
        className="field pl-8"
      />
    </div>
  );
}
