import { eventually } from "../waiting.ts";

/** Plays a runner of Gitea Actions. It runs nothing: a test says what each job printed and how it ended. */
export async function giteaRunner({ url }, repo) {
  let identity = {};
  async function call(method, body) {
    const headers = { "content-type": "application/json", ...identity };
    const address = `${url}/api/actions/runner.v1.RunnerService/${method}`;
    const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
    return response.json();
  }
  const { token } = await repo.call("POST", "/actions/runners/registration-token");
  const { runner } = await call("Register", { name: "scripted", token, labels: ["any"] });
  identity = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };

  /** Takes the next job. `judge` gets its name, and gives whether it passed and its output. */
  return async (judge) => {
    const { id, context } = await eventually(async () => (await call("FetchTask", {})).task);
    const [passed, output] = judge(context.job);
    const time = new Date().toISOString();
    await call("UpdateLog", { taskId: id, rows: [{ time, content: output }], noMore: true });
    await call("UpdateTask", {
      state: { id, result: passed ? "RESULT_SUCCESS" : "RESULT_FAILURE", stoppedAt: time },
    });
  };
}
