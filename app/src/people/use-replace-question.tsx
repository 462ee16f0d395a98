import { type ReactNode, useState } from "react";
import { asRefusal } from "../api/call.ts";
import { Confirm } from "../ui/dialog.tsx";

interface Question {
  label: string;
  consequence: string;
  settle(agreed: boolean): void;
}

type Send = <T>(send: (replace: boolean) => Promise<T>, label: string, loss: string) => Promise<T | null>;

/**
 * Sends a create that may not replace anything. If the server reports a conflict, it asks the person and sends it again
 * with permission to replace. The result is null if they decline.
 */
export function useReplaceQuestion(): [Send, dialog: ReactNode] {
  const [question, setQuestion] = useState<Question | null>(null);

  const send: Send = async (request, label, loss) => {
    try {
      return await request(false);
    } catch (error) {
      const { message, hints } = asRefusal(error);
      if (hints.fields?.[0]?.path !== "replace") throw error;
      const agreed = await new Promise<boolean>((settle) =>
        setQuestion({ label, consequence: `${message} ${loss}`, settle }),
      );
      setQuestion(null);
      return agreed ? request(true) : null;
    }
  };

  const dialog = question && (
    <Confirm
      label={question.label}
      consequence={question.consequence}
      onConfirm={() => question.settle(true)}
      // The dialog calls `onClose` before `onConfirm`, so declining is put off.
      onClose={() => queueMicrotask(() => question.settle(false))}
    />
  );
  return [send, dialog];
}
