/** Something that a CI runner has and a box lacks, known by what programs print when they miss it. */
interface BoxCause {
  sign: RegExp;
  cause: string;
  /** It says no more than the exit status 127 does. */
  isProgram?: true;
  remedy(project: string): string;
}

const inImage = (what: string) => (project: string) =>
  `${what} in the box's image: beeverforge project set ${project} --image IMAGE\nA process box takes its programs from the factory's machine.`;

export const installProgram = (project: string): string =>
  `Correct the command, or install the program under setup in the manifest. A script has to be committed as executable.\n${inImage("Or put the program on PATH, in a folder that is open to all users,")(project)}`;

const anyOf = (...signs: RegExp[]): RegExp => new RegExp(signs.map(({ source }) => source).join("|"), "i");

/** Neither in a box's workspace nor in its HOME. */
const systemPath = String.raw`(?<![\w.~/-])(?!/usr/bin/\w+: )/(?:usr|opt|etc|srv|run|mnt|app|data|var/(?!tmp|folders))\b`;
const denied = "(?:permission denied|EACCES)";
const near = (a: string, b: string): RegExp => new RegExp(`${a}.{0,200}${b}|${b}.{0,200}${a}`);

/** The more particular ones come first. */
const causes: readonly BoxCause[] = [
  {
    sign: anyOf(
      /connect to the docker (?:daemon|API)|docker(?:-compose)?: (?:command )?not found|spawn docker ENOENT/,
      /find a (?:valid Docker environment|working container runtime)|rootless Docker not found/,
      /ENOENT \S*docker\.sock|Error while fetching server API version/,
    ),
    cause: "It needs Docker, and a box has no Docker daemon.",
    remedy: (project) =>
      `Give the project its databases as services, and leave tests that start containers to CI: beeverforge project set ${project} --service SERVICE`,
  },
  {
    sign: anyOf(
      /sudo: (?:(?:command )?not found|a (?:password|terminal) is required|.{0,40}no new privileges)|not in the sudoers/,
      /are you root\?|must be (?:run as )?root\b|requires? (?:superuser|root) privilege|Unable to lock database: Permission/,
      /su: Authentication failure|(?:List directory|open lock file) \/var\/lib\/(?:apt|dpkg)/,
    ),
    cause: "It needs root, and nothing in a box runs as root.",
    remedy: inImage("Take that step out of the manifest, and install system packages"),
  },
  {
    sign: near(String.raw`(?<![\w.~/-])/root/`, denied),
    cause: "It needs something under /root, which is closed to the box's user and may hold secrets.",
    remedy: inImage("Install it under /usr/local or /opt, or put its folder on PATH with ENV,"),
  },
  {
    sign: anyOf(
      /(?:cannot|can't|unable to|could not) (?:open|connect to) (?:X )?display|Missing X server|no \$?DISPLAY (?:environment )?variable/,
      /No X11 DISPLAY|without having a XServer|(?:spawn Xvfb ENOENT|missing the dependency: Xvfb)/,
    ),
    cause: "It needs a display, and a box has none.",
    remedy: inImage("Run it headless, or under xvfb-run with Xvfb"),
  },
  {
    sign: anyOf(/No usable sandbox|Failed to move to new namespace|SUID sandbox helper binary/),
    cause: "Its browser needs rights for a sandbox of its own, which a box does not give.",
    remedy: () => "Start the browser without its sandbox when CI is set.",
  },
  {
    sign: anyOf(
      /launch\w*: Executable doesn't exist|Host system is missing dependencies to run browsers/,
      /Could not find (?:Chrom(?:e|ium)|expected browser)|No binary for \w+ browser|cannot find Chrome binary/,
    ),
    cause: "It needs a browser, which the box lacks.",
    remedy: inImage("Download the browser in setup, and install the libraries that it needs"),
  },
  {
    sign: anyOf(
      /error while loading shared libraries|\.so[.\d]*: cannot open shared object|GLIBC(?:XX)?_[\d.]+' not found/,
      /not found in the pkg-config search path|linker `\w+` not found/,
    ),
    cause: "It needs a system library or tool that the box lacks.",
    remedy: inImage("Install it"),
  },
  {
    sign: anyOf(
      /(?:error|ERR!) code EBADENGINE|engine "\w+" is incompatible|ERR_PNPM_UNSUPPORTED_ENGINE|Node\.js version .{0,60} is required/,
      /requires a different Python|No interpreter found for Python|Python version .{0,30} is not supported by the project/,
      /go\.mod requires go >=|requires rustc \d|Your Ruby version is .{0,30} but|your php version \(.{0,30}\) does not satisfy/,
      /UnsupportedClassVersionError|(?:invalid (?:source|target) release|release version \d+ not supported)|Cannot find a Java installation/,
      /compatible \.NET SDK was not found|\bNETSDK1045\b/,
    ),
    cause: "It needs another version of a tool than the box has.",
    remedy: inImage("Have that version"),
  },
  {
    sign: anyOf(
      /fatal: couldn't find remote ref /,
      /fatal: (?:ambiguous argument|bad revision|not a valid object name|invalid (?:upstream|reference|symmetric difference expression)):? '?(?:origin\/|(?:main|master)(?:\.\.|'|$))/,
    ),
    cause: "It needs another branch, and a box has only the card's base branch and the tags.",
    remedy: () => "Compare with origin/HEAD, which is the card's base branch.",
  },
  {
    sign: anyOf(/\bEADDRINUSE\b|address already in use/),
    cause: "Its port is taken. Process boxes share the machine's ports, also with the gates of other cards.",
    remedy: (project) =>
      `Have it pick a free port. Or, if the project has process boxes, use containers: beeverforge project set ${project} --box container`,
  },
  {
    sign: anyOf(near(systemPath, denied), /Read-only file system|\bEROFS\b/),
    cause: "It uses a path that is closed to the box's user, who can write to the workspace, HOME and /tmp.",
    remedy: inImage("Point it at one of those, or give that folder to user 1000"),
  },
  {
    sign: anyOf(
      /: command not found$|(?:sh|: (?:line )?\d+): [\w.+-]+: not found$|\bspawn(?:Sync)? [\w.+-]+ ENOENT|executable file not found in \$PATH/,
      /env: ['‘]?[\w.+-]+['’]?: No such file|^make(?:\[\d+\])?: [\w+-]+: (?:No such file|Command not found)|JAVA_HOME is not set/,
    ),
    cause: "It calls a program that is missing from the box.",
    isProgram: true,
    remedy: installProgram,
  },
];

const anySign = anyOf(...causes.map(({ sign }) => sign));

/** Whether one line of output says that the box lacks something. */
export const isSignOfBox = (line: string): boolean => anySign.test(line);

/** What the box lacks and what to do about it, if a failed command's output says so. */
export function boxCause(
  output: string,
  project: string,
): (Pick<BoxCause, "cause" | "isProgram"> & { remedy: string }) | null {
  const lines = output.split("\n");
  const found = causes.find(({ sign }) => lines.some((line) => anyOf(sign).test(line)));
  return found ? { ...found, remedy: found.remedy(project) } : null;
}
