import { sandboxBox } from "./box/sandbox.ts";
import { panelChannel, panelNotifier } from "./channel/panel.ts";
import { giteaCi } from "./gitea/ci.ts";
import { giteaForge } from "./gitea/forge.ts";
import { giteaTracker } from "./gitea/tracker.ts";
import { githubCi } from "./github/ci.ts";
import { githubForge } from "./github/forge.ts";
import { githubTracker } from "./github/tracker.ts";
import { claudeCodeHarness } from "./harness/claude-code.ts";
import { codexHarness } from "./harness/codex.ts";
import { commandHarness } from "./harness/command.ts";
import { kimiHarness } from "./harness/kimi.ts";
import { opencodeHarness } from "./harness/opencode.ts";
import { localCi } from "./local/ci.ts";
import { localForge } from "./local/forge.ts";
import { localTracker } from "./local/tracker.ts";
import { postgresMetricsSink } from "./metrics-sink/postgres.ts";
import { Registry } from "./registry.ts";
import { postgresSessionStore } from "./session-store/postgres.ts";
import { postgresTokenPool } from "./token-pool/postgres.ts";

export const builtIns = (): Registry =>
  new Registry()
    .register("tracker", "local", localTracker)
    .register("tracker", "github", githubTracker)
    .register("tracker", "gitea", giteaTracker)
    .register("forge", "local", localForge)
    .register("forge", "github", githubForge)
    .register("forge", "gitea", giteaForge)
    .register("ci", "local", localCi)
    .register("ci", "github", githubCi)
    .register("ci", "gitea", giteaCi)
    .register("harness", "claude_code", claudeCodeHarness)
    .register("harness", "command", commandHarness)
    .register("harness", "codex", codexHarness)
    .register("harness", "kimi", kimiHarness)
    .register("harness", "opencode", opencodeHarness)
    .register("box", "container", (sandbox) => sandboxBox("container", sandbox))
    .register("box", "process", (sandbox) => sandboxBox("process", sandbox))
    .register("channel", "panel", panelChannel)
    .register("notifier", "panel", panelNotifier)
    .register("token_pool", "postgres", postgresTokenPool)
    .register("session_store", "postgres", postgresSessionStore)
    .register("metrics_sink", "postgres", postgresMetricsSink);
