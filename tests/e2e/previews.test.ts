import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { expect, test } from "vitest";
import { addShop, reaches, visit } from "../previews/shop.ts";
import { onBothEngines } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

onBothEngines(
  "A preview",
  (factory) => {
    const boxes = () => factory.boxes().filter((id) => id.startsWith("preview-"));

    test("runs the waiting commit on demand, takes no slot, follows a new commit, and ends with its job", async () => {
      const shop = await addShop(factory);
      const card = await shop.card();
      const { head } = await card.waitsOn("merge");
      expect(await card.act("preview.show")).toMatchObject({ available: true, state: null });
      expect(boxes()).toEqual([]);

      const preview = await visit(card);
      expect((await preview.get()).text).toBe("<h1>Hello</h1>\n");
      expect(await card.act("preview.show")).toMatchObject({
        state: "running",
        commit: head,
        url: preview.origin,
      });
      await eventually(async () => (await card.act("preview.show")).log.includes("The shop is open"));

      const body = randomBytes(5_000_000);
      expect((await preview.get("/echo", { method: "POST", body })).bytes.equals(body)).toBe(true);
      const socket = await preview.upgrade();
      socket.write("ping");
      expect(String((await once(socket, "data"))[0])).toBe("ping");

      // The factory has one slot, which this pass needs.
      await card.answer("adjust", { note: "Say welcome." });
      await once(socket, "close");
      await eventually(async () => (await preview.get()).text === "<h1>Welcome</h1>\n");
      const adjusted = await card.waitsOn("merge");
      expect((await card.act("preview.show")).commit).toBe(adjusted.head);
      expect(boxes()).toHaveLength(1);

      await card.answer("merge");
      await card.ends("done");
      expect((await preview.get()).status).toBe(404);
      await eventually(() => boxes().length === 0);
      await expect(card.act("preview")).rejects.toThrow("it has no running job");
    });

    test("goes on in the same box after each service is killed", async () => {
      const card = await (await addShop(factory)).card();
      await card.waitsOn("merge");
      const preview = await visit(card);
      const portOf = async () => JSON.parse((await preview.get("/asked")).text).env.PORT;
      const port = await portOf();
      for (const service of ["worker", "sandbox", "panel"]) {
        await factory.kill(service);
        await eventually(async () => (await preview.get()).status === 200);
        expect(await portOf()).toBe(port);
      }
      await card.act("preview.stop");
      expect((await reaches(card, "stopped")).reason).toBe("admin stopped the preview.");
      await eventually(() => boxes().length === 0);
    });
  },
  { slots: 1 },
);
