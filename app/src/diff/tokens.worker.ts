import { type Source, tokensOf } from "./tokens.ts";

addEventListener("message", ({ data }: MessageEvent<Source>) => postMessage(tokensOf(data)));
