/** Serves NAME.html at /NAME. A file NAME.status gives it that status. */
export const server = `
const { existsSync, readFileSync } = require("node:fs");
require("node:http").createServer((request, response) => {
  const name = request.url.slice(1).split("?")[0] || "index";
  const read = (file) => (existsSync(file) ? readFileSync(file, "utf8") : null);
  if (name === "endless") return response.writeHead(200).write("a");
  if (existsSync(name + ".exit")) process.exit(3);
  const [page, image] = [read(name + ".html"), read(name)];
  if (image) return setTimeout(() => response.writeHead(200, { "content-type": "image/svg+xml" }).end(image), 300);
  const status = Number(read(name + ".status") ?? (page ? 200 : 404));
  response.writeHead(status, { "content-type": "text/html; charset=utf-8" }).end(page ?? "Not found");
}).listen(process.env.PORT, process.env.HOST, () => console.log("The site is up"));
`;

export const page = (body) => `<!doctype html><meta name="viewport" content="width=device-width">
<style>
  body { margin: 0; font: 16px/1.5 system-ui; color: #222 }
  header { padding: 16px 32px; background: #234; color: white }
  main { padding: 32px; max-width: 700px }
</style>
<header>Shop</header><main>${body}</main>
`;

/** All that makes two pictures of one page differ, unless it is dealt with. */
export const restless = page(`
<style>@keyframes spin { to { rotate: 1turn } } #spinner { width: 40px; height: 40px; background: teal; animation: spin .7s linear infinite }</style>
<div id="spinner"></div><input autofocus value="Tea"><p id="said"></p>
<svg width="200" height="20"><circle r="9" cy="10"><animate attributeName="cx" from="0" to="200" dur="0.9s" repeatCount="indefinite"/></circle></svg>
<div style="height: 3000px"></div><img loading="lazy" src="/dot.svg" alt="">
<script>
  alert("Welcome");
  said.textContent = [new Date().toLocaleTimeString(), Math.random(), location.href].join(" ");
  for (const began = new Date(); new Date() - began < 20; );
  console.error("An old error at " + location.origin + "/app.js, request " + crypto.randomUUID());
  fetch("/missing");
  new EventSource("/endless");
</script>`);

export const dot =
  '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="60"><circle r="30" cx="30" cy="30"/></svg>';

/** Shell that writes files. */
export const writes = (files) =>
  Object.entries(files)
    .map(([name, text]) => `cat >${name} <<'FILE'\n${text}\nFILE`)
    .join("\n");

/** A project whose agent changes the files `before` into the files `after`. */
export const addSite = (
  factory,
  { pages = [], before = {}, after = {}, preview, manifest, agent, ...more },
) =>
  factory.project({
    manifest: { preview: { command: "node server.cjs", pages, ...preview }, ...manifest },
    files: { "server.cjs": server, "dot.svg": dot, ...before },
    agent: { implement: writes({ "note.txt": "Done", ...after }), ...agent },
    ...more,
  });

export const pagesOf = async (card) =>
  Object.fromEntries((await card.act("card.pages")).pages.map((it) => [it.path, it]));
