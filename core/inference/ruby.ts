import type { DraftLine } from "../contracts/projects/onboarding.ts";
import { type Finding, type Folder, line, REPORT, reporting, type Stack } from "./stack.ts";

const reads = /^(Gemfile(\.lock)?|[^/]+\.gemspec)$/;

/** A linter counts if it is among the gems and has its settings. */
const linters = [
  { gem: "standard", settings: ".standard.yml", program: "standardrb" },
  { gem: "rubocop", settings: ".rubocop.yml", program: "rubocop" },
];

function testLine(folder: Folder, hasGem: (name: string) => boolean, isRails: boolean): DraftLine | null {
  // The tables are made in the gate, since a service's database is new for each box.
  const hasSchema = isRails && ["db/schema.rb", "db/structure.sql"].some(folder.has);
  const prepare = hasSchema ? "RAILS_ENV=test bundle exec rails db:test:prepare && " : "";
  const spec = folder.paths.find((path) => /^spec\/.*_spec\.rb$/.test(path));
  if (spec && (folder.has(".rspec") || hasGem("rspec"))) {
    const [command, reason] = [`${prepare}bundle exec rspec`, `RSpec runs files such as ${spec}.`];
    return hasGem("rspec_junit_formatter")
      ? reporting(`${command} --format progress --format RspecJunitFormatter --out ${REPORT}`, reason)
      : line("test", command, reason);
  }
  const test =
    spec ?? folder.paths.find((path) => /^test\/(.*_test|(.*\/)?(test|spec)_[^/]*)\.rb$/.test(path));
  if (!test) return null;
  const all =
    "Dir['{test,spec}/**/{*_test,test_*,*_spec}.rb'].each { |file| require File.expand_path(file) }";
  const runner = isRails
    ? "rails test"
    : folder.has("Rakefile")
      ? "rake test"
      : `ruby -Ilib:test:spec -e "${all}"`;
  return line("test", `${prepare}bundle exec ${runner}`, `There are tests, such as ${test}.`);
}

function infer(folder: Folder): Finding | null {
  if (!folder.has("Gemfile")) return null;
  const gems = folder.paths.filter((path) => reads.test(path)).map(folder.text);
  // A plugin such as rspec-rails brings its gem along.
  const hasGem = (name: string): boolean =>
    gems.some((text) => new RegExp(`^(?:[^#\\n]*["']| {4})${name}["' -]`, "m").test(text));
  const isRails = folder.has("config/application.rb");
  const lines = [line("setup", "bundle install", "Gemfile lists the gems.")];
  const sample = folder.paths.find(
    (path) => /^config\/database\.(yml\.\w+|\w+\.yml)$/.test(path) && /[se]x?ample/.test(path),
  );
  if (sample && !folder.has("config/database.yml"))
    lines.push(
      line(
        "setup",
        `cp ${sample} config/database.yml`,
        "Rails needs the file, and git has only this sample.",
      ),
    );
  const linter = linters.find(({ gem, settings }) => hasGem(gem) && folder.has(settings));
  if (linter)
    lines.push(line("lint", `bundle exec ${linter.program}`, `${linter.settings} has its settings.`));
  const test = testLine(folder, hasGem, isRails);
  const driver = isRails && !hasGem("sqlite3") && ["pg", "mysql2", "trilogy"].find(hasGem);
  return {
    name: isRails ? "Ruby (Rails)" : "Ruby",
    lines: test ? [...lines, test] : lines,
    untested: "There is a Gemfile, but no Ruby test in spec/ or test/.",
    doubt: driver ? `The gem ${driver} needs a database, so give the project a service for it.` : undefined,
  };
}

export const ruby: Stack = { reads, infer };
