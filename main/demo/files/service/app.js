import { existsSync, readFileSync } from "node:fs";

const fileOf = (path) => new URL(path, import.meta.url);

/** Answers `/about` with the file of that name in `pages/`, and `/price?item=mug` with the one in `routes/`. */
export async function handle(path) {
  const url = new URL(path, "http://shop");
  const name = url.pathname.slice(1).replace(/\W/g, "") || "index";
  const [page, route] = [fileOf(`pages/${name}.html`), fileOf(`routes/${name}.js`)];
  if (existsSync(page))
    return { status: 200, body: readFileSync(fileOf("layout.html"), "utf8") + readFileSync(page, "utf8") };
  if (!existsSync(route)) return { status: 404, body: { error: "no such route" } };
  const { default: answer } = await import(route);
  return { status: 200, body: answer(url.searchParams) };
}
