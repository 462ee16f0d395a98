import { createServer } from "node:http";
import { handle } from "./app.js";

const { PORT = 3000, HOST = "127.0.0.1" } = process.env;

createServer(async (request, response) => {
  const { status, body } = await handle(request.url);
  const isPage = typeof body === "string";
  response.writeHead(status, { "content-type": isPage ? "text/html; charset=utf-8" : "application/json" });
  response.end(isPage ? body : JSON.stringify(body));
}).listen(PORT, HOST, () => console.log(`The shop is open on port ${PORT}`));
