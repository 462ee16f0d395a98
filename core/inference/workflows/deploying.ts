import { anyOf, INSTALL, type Kind, NOISE, RUNNER } from "./commands.ts";

// Commands that change something outside the box. Each pattern sees one command, as `plain` leaves it.

export const REPORTS =
  /^(?:codecov|coveralls|goveralls|php-coveralls|cc-test-reporter|sonar-scanner|nx-cloud (?:start|stop)|lhci (?:autorun|upload))\b|codecov\.io|\bsonar:sonar\b/;

const DEPLOYS = anyOf(
  /^(?:git|docker|podman|gem|helm|(?:dotnet )?nuget)(?: -C \S+| -\S+| buildx?| compose){0,6} (?:push|login)\b|^git commit|^docker .*--push/,
  /^(?:terraform|terragrunt|tofu|pulumi|helm|helmfile)(?: \S+){0,6} (?:plan|preview|apply|up|destroy|upgrade|install|sync)(?: |$)/,
  /^(?:rsync|rclone|s3cmd|skopeo) .*\S:|^(?:mvnw?|gradlew?) (?:.*[ :])?jib(?::build)?(?: |$)|^npm version \w/,
  /^(?:twine upload|semantic-release|release-it|goreleaser(?! check)|gh-pages|chromatic|sentry-cli|eas|fastlane(?!.*(?:test|scan|lint)))(?: |$)/,
  /^(?:kubectl|oc|argocd|ko|aws|gcloud|gsutil|az|doctl|vercel|netlify|flyctl|fly|heroku|railway|dokku|surge|ansible-playbook(?!.*--syntax-check)|ssh|sshpass|scp|sftp|lftp)(?: |$)/,
  /^(?:curl|wget) (?!.*(?:localhost|127\.0\.0\.1))(?:.* )?(?:(?:-X ?|--(?:request|method)[ =])(?:POST|PUT|PATCH|DELETE)|-[TdF]|--(?:data|post-)\S*|--json|--upload-file|--form|https?:\S*\/(?:deploy|\w*hooks?)\/\S*)(?: |$)/,
);
/** As a subcommand, or in the name of a script, target or task. `build:release` only builds. */
const DEPLOYING_WORD =
  /^(?!test|lint|check|pre-push|build(?!.*(?:deploy|publish|push)))(?:\w[\w.:-]*[:_.-]|:)?(?:[dD]eploy|[pP]ublish|release|upload|ship|promote|push)(?:$|[:_.-]|[A-Z])/;
/** After these, such a word is a file's name or a migration. */
const ONLY_NAMES =
  /migrate[ :]deploy|(?:prisma db |db:|drizzle-kit )push|^(?:cp|mv|mkdir|rm|cd|chmod|test|grep|for|cmake|git|\[|shellcheck|\w+lint|ruff|mypy|flake8|black|prettier) /;

export function deploys(command: string): boolean {
  if (DEPLOYS.test(command)) return true;
  const isRunner = RUNNER.test(command) && !/^(?:mvn|gradle|sbt)/.test(command);
  if (isRunner || [INSTALL, NOISE, ONLY_NAMES].some((it) => it.test(command))) return false;
  return command
    .replace(/ (?:-c|--(?:config\w*|profile|mode|preset|env|target|features)) \S+/g, "")
    .split(/[ ,]/)
    .some((word) => DEPLOYING_WORD.test(/\.\w{2,3}$/.test(word) ? word.replace(/.*\//, "") : word));
}

/** Whether a step's name says that it deploys. For a command that is not known to check, any of its words does. */
export const isNamedDeploy = (name: string, kind: Kind): boolean =>
  /^\W*(?:deploy|publish|release)\b(?! build| mode)/i.test(name) ||
  (/other|build/.test(kind) && /\b(?:deploy|publish|push(?! (?:the )?(?:schema|db|database)))\b/i.test(name));
