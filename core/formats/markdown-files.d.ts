/** A Markdown file's text. The build puts it into the bundle, and Vitest reads it by itself. */
declare module "*.md?raw" {
  const text: string;
  export default text;
}
