import type { NextConfig } from "next";

// The panel is a client of the HTTP API, so it is exported as files and needs no server of its own.
const config: NextConfig = { output: "export", agentRules: false, typescript: { ignoreBuildErrors: true } };

export default config;
