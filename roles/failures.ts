// A failed exchange keeps all that is known of why, which is partly meant for the model. People get it in their words.

export const NO_VALID_ANSWER = "The model gave no valid answer, twice.";

/** A vendor's error as its API gives it, such as `API Error: 400 {"error": {"message": "…"}}`. */
const vendorError = /(?:API Error: )?(?:\d{3} )?\{.*"message": ?"((?:[^"\\]|\\.)*)".*\}/;

export function failureOf(problem: string): string {
  if (problem.startsWith(NO_VALID_ANSWER))
    return "The model answered twice in a form that could not be used. Ask again, or choose a stronger model for this role.";
  // What a program printed follows the factory's own sentences, of which there are at most two lines.
  const [cause = "", next = ""] = problem.split("\n");
  const remedy = /beeverforge|^[A-Z][^{}[\]]*\.$/.test(next) ? [next] : [];
  return [cause.replace(vendorError, (_, message: string) => message.replaceAll('\\"', '"')), ...remedy].join(
    "\n",
  );
}
