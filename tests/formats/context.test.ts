import { expect, test } from "vitest";
import { mimeOf } from "../../adapters/mime.ts";
import { safeName, uniqueName } from "../../core/formats/attachments.ts";
import { mentionsIn } from "../../core/formats/tickets/mentions.ts";

test.for([
  ["../../etc/passwd", "passwd"],
  ["C:\\Users\\me\\Screenshot 9.41\u202fAM.png", "Screenshot 9.41 AM.png"],
  ["gro\u0308ße 画面 🦫.png", "größe 画面 🦫.png"],
  ["--image=a,b;$(x).png", "_image_a_b__(x).png"],
  ["a\u202egnp.exe\n", "a_gnp.exe"],
  ["..", "_"],
  ["folder/", "file"],
  [`${"画".repeat(250)}.log`, `${"画".repeat(66)}.log`],
])("the attachment %j is called %j", ([given, name]) => {
  expect(safeName(given)).toBe(name);
});

test("a name that is taken, in any case, gets a number before its extension", () => {
  expect(uniqueName("Shot.png", ["shot.png", "shot-2.png"])).toBe("Shot-3.png");
  expect(uniqueName("logs.tar.gz", ["logs.tar.gz"])).toBe("logs-2.tar.gz");
});

test("text is not taken for an image, whatever it begins with", async () => {
  const texts = ["GIFs do not play", "BMW", "<svg onload='x'/>", ""].map((it) => Buffer.from(it));
  expect(await Promise.all(texts.map(mimeOf))).toEqual(Array(4).fill("text/plain"));
  expect(await mimeOf(Buffer.from("%PDF-1.4\n"))).toBe("application/pdf");
  expect(await mimeOf(Buffer.from("\ufeffA log", "utf16le"))).toBe("text/plain");
  expect(await mimeOf(Buffer.from([7, 0, 7, 1]))).toBe("application/octet-stream");
});

test.for([
  ["Like #3, (#4) and card 5. See Issue 6, ENG-12.", [3, 4, 5, 6, "ENG-12"]],
  ["team/shop#3, but not other/shop#4, PR#5 or &#39;", [3]],
  ["https://git.test/team/shop/issues/7#issuecomment-9 https://git.test/team/other/issues/8", ["7"]],
  ["[#3](https://git.test/team/other/issues/3)", []],
  ["https://panel.test/card?project=shop&id=9, https://panel.test/card?project=shop2&id=1", [9]],
  ["`#1` and #12ab34\n```\n#2 0x4005 in main\n```\n<!-- #3 -->", []],
])("%j names %j", ([text, named]) => {
  const naming = {
    slug: "team/shop",
    issueLink: "https://git.test/team/shop/issues/",
    cardLink: "https://panel.test/card?project=shop&id=",
  };
  expect(mentionsIn(text, naming)).toEqual(named);
});
