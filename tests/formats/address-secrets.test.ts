import { expect, test } from "vitest";
import { admitAddresses, maskAddress, maskAddressesIn } from "../../core/formats/address-secrets.ts";

const hex = "3f9a".repeat(10);

test.for([
  [`https://${hex}@git.test/team/shop`, "https://***@git.test/team/shop"],
  ["HTTPS://me:pw@git.test:3000/shop.git", "HTTPS://***@git.test:3000/shop.git"],
  ["https://:pw@git.test/shop", "https://***@git.test/shop"],
  ["https://me@home.test:p@ss@git.test/shop", "https://***@git.test/shop"],
  ["https://me:a/b#c?d e@git.test/shop", "https://***@git.test/shop"],
  ["ssh://git:pw@git.test/shop", "ssh://***@git.test/shop"],
  ["git://token@git.test/shop", "git://***@git.test/shop"],
  ["oauth2:pw@git.test/team/shop", "***@git.test/team/shop"],
  [`${hex}@git.test/team/shop`, "***@git.test/team/shop"],
  [`ghp_${"aB3".repeat(12)}@github.com:team/shop`, "***@github.com:team/shop"],
  ["https://model.test/v1?api-version=1&api_key=abc", "https://model.test/v1?api-version=1&api_key=***"],
  [`https://model.test/v1?k=${hex}`, "https://model.test/v1?k=***"],
  [`https://model.test/v1?${hex}`, "https://model.test/v1?***"],
  ["https://git.test/shop#access_token=abc", "https://git.test/shop#access_token=***"],
])("%s is refused, and shown as %s", ([repo, masked]) => {
  expect(maskAddress(repo)).toBe(masked);
  expect(() => admitAddresses({ repo })).toThrow("The address in repo holds");
  expect(admitAddresses({ repo: masked }, { repo })).toEqual({ repo });
});

test.for([
  "git@github.com:team/shop.git",
  "ssh://git@git.test:2222/team/shop@2.git",
  "ssh://APKAEIBAERJR2EXAMPLE@git.test/v1/repos/shop",
  "https://git.test:3000/@team/shop",
  "http://[::1]:8080/a@b",
  "https://github.com/team/shop?tab=readme-ov-file#keys",
  "https://model.test/openai?api-version=2024-02-15-preview",
  "/home/me@corp.test/what?key=1",
  "team/shop",
])("%s holds no secret", (repo) => {
  expect([admitAddresses({ repo }), maskAddress(repo)]).toEqual([{ repo }, repo]);
});

test("an address is masked inside git's own words", () => {
  expect(maskAddressesIn("fatal: could not read Password for 'https://abc@git.test': ask me@corp.test")).toBe(
    "fatal: could not read Password for 'https://***@git.test': ask me@corp.test",
  );
});
