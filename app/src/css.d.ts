// Next.js declares this too, but along with a `process.env` that the rest of the code does not fit.
declare module "*.css";
