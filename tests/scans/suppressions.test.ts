import { expect, test } from "vitest";
import { suppressionIn } from "../../core/policy/gates/suppressions.ts";

test.each([
  ["a.ts", "// @ts-ignore", "@ts-ignore"],
  ["a.test.js", "  { skip: process.env.CI },", "skip: process.env"],
  ["a.test.js", 'test("adds", { todo: true }, () => {', "todo: true"],
  ["a.test.js", "t.skip(reason);", "t.skip"],
  ["a.test.js", 'QUnit.skip("adds");', "QUnit.skip"],
  ["a.test.ts", 'Deno.test.ignore("adds");', "Deno.test.ignore"],
  ["a.js", "/* eslint no-undef: off */", "eslint"],
  ["a.py", "# mypy: disable-error-code=misc", "mypy: disable-error-code"],
  ["A.java", "@org.junit.Ignore", "@org.junit.Ignore"],
  ["A.cs", '[Test, Ignore("x")]', "[Test, Ignore"],
  ["a.bats", '  skip "later"', "skip"],
  ["a.tsx", "{/* @ts-expect-error */}", "@ts-expect-error"],
  ["a.js", "x(); // eslint-disable-line no-undef", "eslint-disable"],
  ["a.vue", "<!-- eslint-disable -->", "eslint-disable"],
  ["a.js", "/* istanbul ignore next */", "istanbul ignore"],
  ["a.test.ts", 'it.skip("adds", () => {', "it.skip"],
  ["a.test.ts", "describe.only.each(rows)(", "describe.only"],
  ["a.test.ts", "test.concurrent.skip(name, run);", "test.concurrent.skip"],
  ["a.test.js", 'xit("adds", () => {', "xit"],
  ["a.test.js", 'test("adds", { skip: true }, () => {', "skip: true"],
  ["a.test.js", "this.skip();", "this.skip"],
  ["a.py", "import os  # NOQA: F401", "NOQA"],
  ["a.py", "x = y  # type: ignore[misc]", "type: ignore"],
  ["test_a.py", "@pytest.mark.skipif(True)", "pytest.mark.skipif"],
  ["test_a.py", '@unittest.skip("later")', "@unittest.skip"],
  ["a.go", "f() //nolint:errcheck", "nolint"],
  ["a_test.go", 't.Skipf("later")', "t.Skipf"],
  ["a.rs", "#[allow(dead_code)]", "#[allow"],
  ["a.rs", "#[ignore]", "#[ignore"],
  ["a.rb", "# rubocop:disable Style/All", "rubocop:disable"],
  ["a_spec.rb", '  skip "later"', "skip"],
  ["A.java", '@SuppressWarnings("unchecked")', "@SuppressWarnings"],
  ["ATest.kt", "@Disabled", "@Disabled"],
  ["A.cs", "#pragma warning disable CS0168", "#pragma warning disable"],
  ["A.cs", '[Fact(Skip = "later")]', "Skip ="],
  ["a.cpp", "f(); // NOLINT", "NOLINT"],
  ["a.cc", "TEST(Cart, DISABLED_Adds) {", "DISABLED_"],
  ["a.php", "$this->markTestSkipped();", "markTestSkipped"],
  ["a.swift", "// swiftlint:disable all", "swiftlint:disable"],
  ["a.dart", "// ignore: unused_import", "ignore:"],
  ["a_test.exs", "@tag :skip", "@tag :skip"],
  ["bin/deploy", "# shellcheck disable=SC2086", "shellcheck disable"],
  ["Dockerfile.dev", "# hadolint ignore=DL3008", "hadolint ignore"],
  ["a.zig", "f(); // NOSONAR", "NOSONAR"],
])("in %s, %j has the marker %s", (path, line, marker) => {
  expect(suppressionIn(path, line)).toBe(marker);
});

test.each([
  ["README.md", "Never write // @ts-ignore or it.skip()."],
  ["CHANGELOG", "# noqa is gone"],
  ["package.json", '"lint": "eslint --report-unused-disable-directives // eslint-disable"'],
  ["a.ts", "const rest = iterator.skip(2);"],
  ["a.ts", "query({ skip: true }); model.fit('x'); process.exit('1'); this.skip(4);"],
  ["a.ts", 'const marker = "@ts-ignore";'],
  ["a.rs", "let rest = it.skip(2);"],
  ["A.kt", "lists.map { it.skip(1) }"],
  ["A.cs", "items.Skip(2)"],
  ["a.py", "User.objects.only('id'); model.fit(x)"],
  ["a.go", "reader.Skip(4)"],
  ["a.rb", "skip_before_action :login"],
  ["a.constructor", "plain"],
])("in %s, %j is no suppression", (path, line) => {
  expect(suppressionIn(path, line)).toBeNull();
});

test("an expected type error is an assertion in a test, and a suppression elsewhere", () => {
  const found = ["index.test-d.ts", "cart.test.ts", "cart.ts"].map((path) =>
    suppressionIn(path, "// @ts-expect-error"),
  );
  expect(found).toEqual([null, null, "@ts-expect-error"]);
});
