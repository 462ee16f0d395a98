// What vendors say only in words. The gateway and the harnesses read it in the same way.

const noCredit =
  /insufficient.quota|exceeded.(?:your )?current.(?:token )?quota|insufficient balance|credit balance/i;

const spendLimit =
  /You have reached your specified (?:\w+ )?API usage limits\.(?: You will regain access on ([\d-]{10}) at (\d\d:\d\d) UTC\.)?/;

export const saysNoCredit = (message: string): boolean => noCredit.test(message);

/** The limit that an account's owner has set at Anthropic. `words` is the part of the message that says so. */
export function spendLimitIn(message: string): { words: string; resetsAt: number | null } | null {
  const [words, day, time] = spendLimit.exec(message) ?? [];
  return words ? { words, resetsAt: Date.parse(`${day}T${time}:00Z`) || null } : null;
}
