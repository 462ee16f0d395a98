const YES =
  /^(?:continue|approved?|lgtm|looks good|go ahead|yes|ok|:\+1:|👍\p{Emoji_Modifier}?\ufe0f?)[\s.,;!…。！]*$/iu;

/**
 * Whether a reply says yes and nothing else. Lines that it quotes do not count.
 *
 * @example
 * agrees("> The plan\n\nLGTM!"); // true
 * agrees("Yes, but keep the old name"); // false
 */
export const agrees = (reply: string): boolean =>
  YES.test(
    reply
      .split("\n")
      .filter((line) => !line.trimStart().startsWith(">"))
      .join("\n")
      .trim(),
  );
