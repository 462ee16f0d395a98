import { readdirSync } from "node:fs";

const routes = new URL("./routes/", import.meta.url);

/** Answers a path such as `/price?item=mug` with the file of that name in `routes/`. */
export async function handle(path) {
  const url = new URL(path, "http://shop");
  const names = readdirSync(routes).map((file) => file.replace(".js", ""));
  const name = url.pathname.slice(1);
  if (name === "") return { status: 200, body: { routes: names } };
  if (!names.includes(name)) return { status: 404, body: { error: "no such route" } };
  const { default: route } = await import(new URL(`${name}.js`, routes));
  return { status: 200, body: route(url.searchParams) };
}
