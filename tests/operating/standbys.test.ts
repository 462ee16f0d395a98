import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { docker, holdings, removeHoldings } from "../sandbox/docker.ts";
import { scratchFolder } from "../support/boxes.ts";
import { component, describeWith } from "../support/components.ts";
import { startFactory } from "../support/factory.ts";
import { startService } from "../support/service.ts";
import { eventually } from "../support/waiting.ts";

describeWith(["docker"], "standby boxes on several sandboxes", () => {
  test("the gate goes to its standby, also after a killed worker, and a waiting job keeps none", async () => {
    const dir = scratchFolder();
    const env = {
      BEEVERFORGE_SANDBOX_TOKEN: "for-both-sandboxes",
      DOCKER_HOST: process.env.DOCKER_HOST ?? "",
    };
    const homes = ["a", "b"].map((name) => join(dir, name));
    const sandboxes = await Promise.all(
      homes.map((home) =>
        startService("sandbox", { ...env, BEEVERFORGE_HOME: home, BEEVERFORGE_SANDBOX_CAPACITY: 2 }),
      ),
    );
    const factory = await startFactory({
      env: { ...env, BEEVERFORGE_SANDBOX_URL: sandboxes.map(({ url }) => url).join() },
    });
    onTestFinished(async () => {
      await Promise.all([factory.stop(), ...sandboxes.map((it) => it.kill())]);
      for (const home of homes) removeHoldings(join(home, "sandbox"));
      rmSync(dir, { recursive: true });
    });
    const command = "until [ -e /tmp/go ]; do sleep 0.1; done; sh /tmp/go";
    const shop = await factory.project({
      settings: { box: "container", image: component("docker"), command },
    });
    const boxes = async () => (await Promise.all(sandboxes.map((it) => it.boxes()))).flat();

    /** Waits until the card's agent has a standby beside it, and returns the function that gives it a script to end with. */
    async function working() {
      await eventually(async () => (await boxes()).some((id) => id.endsWith("-standby")));
      const home = homes[(await sandboxes[0].boxes()).length > 0 ? 0 : 1];
      const id = (await boxes()).find((it) => /^\w+-\d+$/.test(it));
      const container = holdings(join(home, "sandbox")).containerOf({ id });
      const script = 'printf %s "$0" >/tmp/text; mv /tmp/text /tmp/go';
      return (text) => eventually(() => docker("exec", container, "sh", "-c", script, text) === "");
    }

    const gated = await shop.card();
    const finish = await working();
    await factory.kill("worker");
    await finish("echo More >>README.md");
    await gated.waitsOn("merge");
    expect(await gated.log()).toContain("This box was started while the agent worked.");
    await eventually(async () => (await boxes()).length === 0);

    const idle = await shop.card();
    await (await working())(`echo '{"question": "Which one?"}'`);
    await idle.waitsOn("question");
    await eventually(async () => (await boxes()).length === 0);
    expect(homes.flatMap((home) => holdings(join(home, "sandbox")).containers())).toEqual([]);
  });
});
