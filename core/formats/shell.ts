/** One word of shell, which stands for exactly this text. */
export const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The same for a command that people read, so a plain word stays as it is. */
export const shellWord = (text: string): string => (/^[\w@%+=:,./-]+$/.test(text) ? text : quoted(text));

/** A command that prints these bytes, at up to four characters for each. */
export function printfOf(bytes: Uint8Array): string {
  const spelt = Array.from(bytes, (byte) => {
    const character = String.fromCharCode(byte);
    return /[\w ./]/.test(character) ? character : `\\${byte.toString(8).padStart(3, "0")}`;
  });
  return `printf '${spelt.join("")}'`;
}
