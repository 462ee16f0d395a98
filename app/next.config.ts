import type { NextConfig } from "next";

const config: NextConfig = {
  // The panel is a client of the HTTP API, so it is exported as files and needs no server of its own.
  output: "export",
  agentRules: false,
  // `npm run typecheck` does this, and a first `npm start` should not wait for it.
  typescript: { ignoreBuildErrors: true },
  turbopack: {
    // The highlighter runs in a worker, and this dependency's build for browsers needs a document.
    resolveAlias: {
      "decode-named-character-reference": "../node_modules/decode-named-character-reference/index.js",
    },
  },
};

export default config;
