import { expect, test } from "vitest";
import { readsLikeRule } from "../../core/formats/standing-rules.ts";

test.each([
  "Always use the logger.",
  "Looks good. Please never log tokens",
  "nit: **always** pass a timeout",
  "We use pnpm here.",
  "We use tabs, not spaces",
  "We don’t use default exports",
  "In this repo we name tests after behaviours",
  "From now on, dates are in UTC.",
  "You should never edit a released migration!",
  "a.js:1\n> var a\nNever use var",
])("%j reads like a rule", (text) => expect(readsLikeRule(text)).toBe(true));

test.each([
  "make it 60",
  "Never mind, that is fine.",
  "It always fails on Mondays.",
  "Always returns null for me",
  "We never got an answer, and never needed one.",
  "The total should never be negative",
  "Do we always use the logger?",
  "Here we need a null check",
  "a.js:1\n> // Never call this twice\nRename it",
  "See:\n```\nalways use strict\n```",
])("%j is an ordinary message", (text) => expect(readsLikeRule(text)).toBe(false));
