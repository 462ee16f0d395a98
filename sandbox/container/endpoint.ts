import { hash } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import type { DockerOptions } from "dockerode";
import { z } from "zod";
import { readRecord, readText } from "../files.ts";

interface Endpoint {
  address: string;
  options: DockerOptions;
}

const configSchema = z.object({ currentContext: z.string().optional() });
const contextSchema = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });

/** Where the `docker` command would connect. dockerode by itself knows nothing of contexts. */
export function findEndpoint(env: NodeJS.ProcessEnv): Endpoint {
  const config = env.DOCKER_CONFIG || join(homedir(), ".docker");
  if (env.DOCKER_HOST) {
    const tls = env.DOCKER_TLS_VERIFY || env.DOCKER_CERT_PATH;
    return endpoint(env.DOCKER_HOST, tls ? env.DOCKER_CERT_PATH || config : null, Boolean(tls));
  }

  const name = env.DOCKER_CONTEXT || readRecord(join(config, "config.json"), configSchema)?.currentContext;
  if (!name || name === "default") return endpoint("unix:///var/run/docker.sock", null, false);
  const id = hash("sha256", name);
  const context = readRecord(join(config, "contexts/meta", id, "meta.json"), contextSchema);
  if (!context) throw new Error(`there is no Docker context ${name} in ${config}`);
  return endpoint(context.Endpoints.docker.Host, join(config, "contexts/tls", id, "docker"), false);
}

function endpoint(address: string, certificates: string | null, requireTls: boolean): Endpoint {
  if (address.startsWith("unix://")) {
    return { address, options: { socketPath: address.slice("unix://".length), host: undefined } };
  }
  const url = new URL(address.includes("://") ? address : `tcp://${address}`);
  const host = url.hostname;
  if (url.protocol === "ssh:") {
    const sshOptions = { agent: process.env.SSH_AUTH_SOCK };
    return {
      address,
      options: { protocol: "ssh", host, port: url.port || 22, username: url.username, sshOptions },
    };
  }
  const [ca, cert, key] = ["ca.pem", "cert.pem", "key.pem"].map((file) =>
    certificates === null ? undefined : (readText(join(certificates, file)) ?? undefined),
  );
  const tls = requireTls || ca !== undefined;
  const port = url.port || (tls ? 2376 : 2375);
  return { address, options: { protocol: tls ? "https" : "http", host, port, ca, cert, key } };
}
