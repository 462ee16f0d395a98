import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "../button.tsx";

/** A value to hand on, such as a link or a token. */
export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState<string | null>(null);

  async function copy(): Promise<void> {
    input.current?.select();
    // There is no clipboard API on plain HTTP.
    const done = await navigator.clipboard?.writeText(value).then(
      () => true,
      () => false,
    );
    if (done || document.execCommand("copy")) setCopied(value);
  }

  return (
    <div className="flex gap-2">
      <input
        ref={input}
        readOnly
        aria-label={label}
        value={value}
        onFocus={({ target }) => target.select()}
        className="field min-w-0 font-mono"
      />
      <Button onClick={copy}>
        {copied === value ? <Check size={14} /> : <Copy size={14} />}
        {copied === value ? "Copied" : "Copy"}
      </Button>
    </div>
  );
}
