// A failed exchange keeps all that is known of why, which is partly meant for the model. People get it in their words.

export const NO_VALID_ANSWER = "The model gave no valid answer, twice.";

/** A vendor's error as its API gives it, such as `API Error: 400 {"error": {"message": "…"}}`. */
const vendorError = /(?:API Error: )?(?:\d{3} )?\{.*"message": ?"((?:[^"\\]|\\.)*)".*\}/;

export function failureInWords(problem: string): string {
  if (problem.startsWith(NO_VALID_ANSWER))
    return "The model answered twice in a form that could not be used. Ask again, or choose a stronger model for this role.";
  // The cause comes first. Of what follows, a sentence is the factory's remedy, and the rest is what a program printed.
  const [cause = "", next = ""] = problem.split("\n");
  const said = cause.replace(vendorError, (_, message: string) => message.replaceAll('\\"', '"'));
  const isRemedy = /beeverforge |^[A-Z][^{}[\]]*\.$/.test(next);
  return [said.replace(/^it/, "It"), ...(isRemedy ? [next] : [])].join("\n");
}
