import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";

const server = `
require("http").createServer((request, response) => {
  console.log(request.socket.localAddress + request.url);
  response.end(request.url === "/large" ? Buffer.alloc(20e6) : "from outside");
}).listen(80, "0.0.0.0", () => console.log("ready"));
const dns = require("dgram").createSocket("udp4").on("message", (query, from) => {
  query[2] |= 0x80;
  dns.send(query, from.port, from.address);
});
dns.bind(53);
`;

/**
 * What stands for the internet: a web server, and a DNS server that knows no name, in a network namespace of
 * their own. It is wired to the test engine's. Files that run side by side give different numbers.
 */
export async function startOutside(number) {
  const child = spawn("unshare", ["--net", process.execPath, "-e", server], {
    env: { PATH: process.env.PATH },
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(child.stdout, "data");
  let heard = "";
  child.stdout.on("data", (data) => (heard += data));

  const [net, link] = [`198.18.${number}`, `outside${number}`];
  const far = (command) => `nsenter --target ${child.pid} --net ip ${command}`;
  const steps = [
    `ip link add ${link} type veth peer name eth0 netns ${child.pid}`,
    `ip address add ${net}.1/24 dev ${link}`,
    `ip link set ${link} up`,
    ...[2, 3, 4, 40].map((it) => far(`address add ${net}.${it}/24 dev eth0`)),
    far("link set eth0 up"),
  ];
  execFileSync("sh", ["-ec", steps.join("\n")]);
  return {
    registry: `${net}.2`,
    api: `${net}.3`,
    stranger: `${net}.4`,
    pid: child.pid,
    heard: () => heard.split("\n").filter(Boolean),
    stop: () => child.kill(),
  };
}

/** A file for a repository: `node get.cjs HOST [PATH]` fetches as tools do, through the proxy if one is set. */
export const getScript = `
const [host, path = "/"] = process.argv.slice(2);
const proxy = process.env.http_proxy && new URL(process.env.http_proxy);
const options = proxy ? { host: proxy.hostname, port: proxy.port, path: "http://" + host + path } : { host, path };
require("http").get(options, (response) => {
  process.exitCode = response.statusCode === 200 ? 0 : 1;
  response.pipe(process.stdout);
});
`;
