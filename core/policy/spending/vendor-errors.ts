// What vendors say only in words or codes. The gateway and the harnesses read it in the same way.

/** Vendors answer 429 for an empty account too, and for a spend limit that only a person can lift. */
const billingCode =
  /insufficient_quota|exceeded_current_quota_error|billing_(?:error|hard_limit_reached|not_active)|credit_balance_exhausted|(?:organization|project|api_key)_(?:spend|usage)_limit_exceeded/;

const noCredit =
  /insufficient.quota|exceeded.(?:your )?current.(?:token )?quota|insufficient balance|credit balance|no credits remaining|reached its configured enforced spend limit/i;

const usageLimits = [
  // Anthropic: the limit that an account's owner has set, and the cap of the account's tier.
  /You have reached your (?:specified (?:\w+ )?API usage limits\.|API usage limits: [^.:]*\.)(?: You will regain access on [\d-]{10} at \d\d:\d\d UTC\.)?/,
  // A Claude subscription whose plan is used up, and which may not spend more.
  /(?:You.re out of (?:extra usage|usage credits)|Third-party apps now draw from your extra usage)(?:[^:"]|:\S)*/,
  // A Kimi subscription, for five hours, a week or a month.
  /You.ve reached (?:your|kimi) [\w ()-]{0,30}usage limit(?:[^:"]|:\S|: http)*/,
];

export const isBillingCode = (code: unknown): boolean => billingCode.test(String(code));

export const saysNoCredit = (message: string): boolean => noCredit.test(message) || isBillingCode(message);

/** The words of a message that tell of a limit which lasts hours or days, whatever the reply's status. */
export const usageLimitIn = (message: string): string | undefined =>
  usageLimits.map((limit) => limit.exec(message)?.[0]).find(Boolean);

/** Anthropic gives the end of a monthly limit in no header. */
export function resetDateIn(message: string): number | null {
  const [, day, time] = /regain access on ([\d-]{10}) at (\d\d:\d\d) UTC/.exec(message) ?? [];
  return (day && Date.parse(`${day}T${time}:00Z`)) || null;
}
