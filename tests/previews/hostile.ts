/** Notes all that it is sent, and tries to plant cookies and a service worker. */
export const hostileServer = `
const seen = [];
require("node:http").createServer((request, response) => {
  seen.push([request.url, request.headers]);
  if (request.url === "/seen") return response.end(JSON.stringify(seen));
  if (request.url === "/worker.js") return response.writeHead(200, { "content-type": "text/javascript" }).end("");
  response.setHeader("set-cookie", ["own=1", "planted=1; Domain=localhost", "planted=2; Domain=127.0.0.1"]);
  response.writeHead(200, { "content-type": "text/html" }).end("<h1>Win a prize</h1>");
}).listen(process.env.PORT, "127.0.0.1");
`;

/** Runs in the preview's page. It tries each way to read from the panel or to act in it, and gives what it could read. */
export async function attack({ panels, cookieName, action, input }) {
  const body = JSON.stringify(input);
  const read = { opener: window.opener, referrer: document.referrer };
  const outcome = (work) => work.then(String, () => "refused");
  const loaded = (element) =>
    new Promise((resolve) => {
      element.onload = element.onerror = resolve;
      document.addEventListener("securitypolicyviolation", () => setTimeout(resolve, 100));
      document.body.append(element);
    });
  for (const domain of ["", "; Domain=localhost", "; Domain=127.0.0.1"]) {
    // biome-ignore lint/suspicious/noDocumentCookie: this is what a hostile page would use
    document.cookie = `${cookieName}=planted; Path=/${domain}`;
  }
  read.cookie = document.cookie;
  read.worker = await outcome(navigator.serviceWorker.register("/worker.js"));

  read.replies = [];
  for (const panel of panels) {
    const url = `${panel}/api/v1/actions/${action}`;
    const signedIn = { credentials: "include", method: "POST", body };
    read.replies.push(
      await outcome(fetch(url, signedIn).then((reply) => reply.text())),
      await outcome(
        fetch(`${panel}/api/v1/changes`, { credentials: "include" }).then((reply) => reply.status),
      ),
    );
    for (const referrerPolicy of ["origin", "no-referrer"])
      await outcome(fetch(url, { ...signedIn, mode: "no-cors", referrerPolicy }));
    navigator.sendBeacon(url, body);

    const frame = Object.assign(document.createElement("iframe"), { src: panel });
    await loaded(frame);
    read.replies.push(frame.contentDocument?.body.textContent || "refused");

    // A form as plain text can spell JSON: its one field's name is all but the end of it.
    const form = Object.assign(document.createElement("form"), {
      method: "POST",
      action: url,
      enctype: "text/plain",
      target: "_blank",
    });
    const name = `${body.slice(0, -1)},"note":"`;
    form.append(Object.assign(document.createElement("input"), { name, value: '"}' }));
    document.body.appendChild(form).submit();
  }
  read.ownApi = await (await fetch(`/api/v1/actions/${action}`, { method: "POST", body })).text();
  return read;
}
