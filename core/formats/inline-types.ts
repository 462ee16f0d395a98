/** The pictures that every browser draws, and in which nothing can run. SVG is none of them. */
const inlineTypes = new Set([
  "image/png",
  "image/apng",
  "image/jpeg",
  "image/gif",
  "image/webp",
  "image/avif",
]);

export const isInlineType = (type: string | null | undefined): type is string => inlineTypes.has(type ?? "");
