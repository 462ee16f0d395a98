import { expect, test } from "vitest";
import { dot, page, restless, server } from "./site.ts";

const script = (code) => page(`Tea<script>${code}</script>`);
const never = new AbortController().signal;
const limits = { cpus: 2, memoryMb: 2048, processes: 1024 };

/** Vite finds the dependency only once the page asks for it, and then reloads the page. */
const viteApp = (price) => ({
  "package.json": '{ "type": "module" }',
  "index.html": page('<p id="price"></p><script type="module" src="/main.ts"></script>'),
  "main.ts": 'import "./style.css"; const late: string = "/late.js"; import(/* @vite-ignore */ late);',
  "late.js": `import money from "money"; document.querySelector("#price").textContent = money(${price});`,
  "style.css": "#price { font-size: 32px; color: teal }",
  "money/package.json": '{ "name": "money", "version": "1.0.0" }',
  "money/index.js": 'module.exports = (amount) => "$" + amount;',
});

/** Starts a server in one of the suite's boxes, and gives a function that takes pictures of its pages. */
export async function photographing(suite, files, options) {
  const served = await suite.serve({ "server.cjs": server, ...files }, { limits, ...options });
  const { box } = suite.sandbox;
  return {
    ...served,
    picture: (path, screen = "desktop") =>
      box.servers.picture(...served.at, { path, screen, clock: Date.UTC(2027, 0, 1) }, never),
    remove: () => box.remove(served.spec.id),
  };
}

/** `vite` gives the command that runs it, and what the box needs for that. */
export function browserBehaviours(suite, vite) {
  test("two starts of a Vite app give the same picture, and another digit does not", async () => {
    const pictures = [];
    const { command, ...box } = vite();
    for (const price of [4, 4, 5]) {
      const script = `mkdir -p node_modules && cp -r money node_modules && ${command} --port $PORT --strictPort`;
      const app = await photographing(suite, viteApp(price), { script, ...box });
      pictures.push(await app.picture("/"));
      await app.remove();
    }
    for (const { png: _, ...picture } of pictures)
      expect(picture).toMatchObject({ end: "taken", status: 200, errors: [], moving: false });
    expect(pictures.map(({ png }) => png === pictures[0].png)).toEqual([true, true, false]);
  });

  test("emoji have a font", async () => {
    const site = await photographing(suite, { "index.html": page("🍵"), "other.html": page("🍰") });
    const [tea, cake] = [await site.picture("/"), await site.picture("/other")];
    expect([tea.end, tea.png === cake.png]).toEqual(["taken", false]);
    await site.remove();
  });

  test("a page that loops is given up, and the next is taken", async () => {
    const site = await photographing(
      suite,
      { "loops.html": script("for (;;);"), "index.html": "Tea" },
      { answerMs: 30_000 },
    );
    expect(await site.picture("/loops")).toMatchObject({
      end: "unloaded",
      reason: "it did not load within 30 seconds",
    });
    expect((await site.picture("/")).end).toBe("taken");
    await site.remove();
  });

  test("a page that floods, never finishes or is huge is cut short", async () => {
    const files = {
      "index.html": restless,
      "dot.svg": dot,
      "floods.html": script('for (let i = 0; i < 500; i++) console.error(i + "x".repeat(20_000))'),
      "loading.html": page(
        'Tea<img src="/endless"><script>setInterval(() => fetch("/dot.svg"), 50)</script>',
      ),
      "wide.html": '<div style="width: 90000px; height: 90000px; background: teal"></div>',
    };
    const site = await photographing(suite, files);
    const first = await site.picture("/");
    const { errors } = await site.picture("/floods");
    expect([errors.length, errors[0].length]).toEqual([100, 8000]);
    expect((await site.picture("/loading")).end).toBe("taken");
    const { png, cut } = await site.picture("/wide", "phone");
    const header = Buffer.from(png, "base64");
    expect([header.readUInt32BE(16), header.readUInt32BE(20), cut]).toEqual([1280, 6000, true]);
    expect((await site.picture("/")).png === first.png).toBe(true);

    await suite.sandbox.box.kill(...site.at);
    expect(await site.picture("/")).toBeNull();
    await site.remove();
  });
}
