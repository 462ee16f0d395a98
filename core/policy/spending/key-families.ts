/** ANTHROPIC_API_KEY_2 is of the family ANTHROPIC_API_KEY. */
export const inFamily = (name: string, family: string): boolean =>
  name === family || name.replace(/_\d+$/, "") === family;
