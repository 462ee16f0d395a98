import fc from "fast-check";
import { expect, test } from "vitest";
import { hiddenBy } from "../../sandbox/gateway/grant-secrets.ts";
import { ReplyMask } from "../../sandbox/gateway/masking.ts";
import { sse } from "../support/vendor.ts";

const KEY = "dummy-key+of/the=Real_0ne";
const api = { protocol: "chat", url: "http://model.invalid/v1" };
const maskOf = (grant = {}, request = "{}") =>
  new ReplyMask(hiddenBy({ api, key: KEY, ...grant }, Buffer.from(request)));

function through(chunks, mask = maskOf()) {
  return Buffer.concat([...chunks.map((chunk) => mask.push(Buffer.from(chunk))), mask.end()]).toString();
}
const cutAt = (whole, cuts) => {
  const places = [0, ...cuts.map((cut) => cut % (whole.length + 1)).sort((a, b) => a - b)];
  return places.map((from, index) => whole.slice(from, places[index + 1]));
};
const cuts = fc.array(fc.nat(), { maxLength: 30 });
const stars = (text) => "*".repeat(text.length);
const hex = (mark) => mark.charCodeAt(0).toString(16);
const delta = (content) => ({ choices: [{ delta: { content } }] });

test.each([
  ["as it is", KEY],
  ["in base64", btoa(KEY)],
  ["in a URL", encodeURIComponent(KEY)],
  ["in hex", Buffer.from(KEY).toString("hex")],
  ["in lower case", KEY.toLowerCase()],
  ["in UTF-16", [...KEY].join("\0")],
  ["with some of JSON's escapes", KEY.replace(/[+=]/g, (mark) => `\\u00${hex(mark).toUpperCase()}`)],
  ["in JSON within JSON", KEY.replace("+", "\\\\u002b").replace("/", "\\\\\\/")],
  ["in HTML", KEY.replace("+", "&#43;").replace("/", "&#x2F;")],
])("a key that is repeated %s is masked, wherever the chunks end", (_, form) => {
  const reply = (text) => `data: {"error":{"message":"ñ \\"%41\\" ${text} is wrong"}}\n\n`;
  fc.assert(
    fc.property(cuts, (at) => {
      expect(through(cutAt(Buffer.from(reply(form)), at))).toBe(reply(stars(form)));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("a key that is spread over a stream's events is masked, but for three characters at most", () => {
  fc.assert(
    fc.property(cuts, cuts, (events, chunks) => {
      const reply = sse(
        ...cutAt(`It is "${KEY}" or ${KEY}.`, events).flatMap((part) => [delta(part), { type: "ping" }]),
      );
      const received = through(cutAt(Buffer.from(reply), chunks))
        .trim()
        .split("\n\n");
      const text = received.map((event) => JSON.parse(event.slice(6)).choices?.[0].delta.content).join("");
      expect(text).toMatch(/^It is ".{3}\*{22}" or .{3}\*{22}\.$/);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test("a reply without a secret arrives byte for byte", () => {
  const part = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("dummy-k", "d", "\n", "\r", '"', "%4"),
  );
  fc.assert(
    fc.property(fc.array(part), part, cuts, (parts, rest, at) => {
      const reply = sse(...parts.map(delta)) + rest;
      expect(through(cutAt(Buffer.from(reply), at))).toBe(reply);
    }),
    { seed: 3, numRuns: 300 },
  );
});

test("an event is passed on at once, unless its text ends in much of a key's start", () => {
  const mask = maskOf();
  const after = (text) => mask.push(Buffer.from(sse(delta(text)))).toString();
  expect(["Hello", " world", " dummy", " data"].map(after)).toEqual([
    sse(delta("Hello")),
    sse(delta(" world")),
    "",
    sse(delta(" dummy"), delta(" data")),
  ]);
});

test("a line of megabytes is passed on in parts, and no key slips between them", () => {
  const line = (text) => `{"echo":"${`${"x".repeat(997)}${text}`.repeat(2000)}`;
  const mask = maskOf();
  const parts = line(KEY)
    .match(/.{1,60000}/g)
    .map((chunk) => mask.push(Buffer.from(chunk)));
  const rest = mask.end();
  expect(rest.length).toBeLessThan(400_000);
  expect(Buffer.concat([...parts, rest]).toString() === line(stars(KEY))).toBe(true);
});

test("a company's headers, a password in the address and a key that is cut short are masked", () => {
  const key = `vendor-${"0123456789abcdefghijklmnopqrstuv"}`;
  const headers = {
    authorization: `Basic ${btoa("team:proxy-password")}`,
    cookie: "lang=en; session=marker-of-the-session",
    "x-team": "the-team",
  };
  const grant = { key, headers, api: { ...api, url: "http://me:url%20password@model.invalid/v1" } };
  const told = ["proxy-password", "marker-of-the-session", "the-team", "url password"];
  expect(through([`${told} ${key.slice(0, 26)}`], maskOf(grant))).toBe(
    `${told.map(stars)} vendor-${"*".repeat(16)}ghi`,
  );
});

test("the model may write a header's plain word, or a stand-in key that the box has sent it", () => {
  const grant = { key: "lm-studio", headers: { "x-region": "us-east-1" } };
  const reply = (message) => sse(delta("lm-studio us-east-1"), { error: { message } });
  const mask = maskOf(grant, '{"messages":[{"content":"Support lm-studio"}]}');
  expect(through([reply("lm-studio us-east-1")], mask)).toBe(reply("********* *********"));
});
