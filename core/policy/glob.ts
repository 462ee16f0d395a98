/**
 * A glob is matched by carrying the set of positions that the path can have reached. Unlike a
 * regular expression it never backtracks, and no character in a file's name is special.
 */
type Step = (path: string, from: readonly number[]) => number[];

const token = /\*\*+\/|\*+|\?|\[[^[\]/]+\]|\{[^{}]*,[^{}]*\}|[^*?[{]+|./gs;

function literal(text: string): Step {
  return (path, from) => from.filter((at) => path.startsWith(text, at)).map((at) => at + text.length);
}

function oneCharacter(fits: (character: string) => boolean): Step {
  return (path, from) =>
    from.flatMap((at) => {
      const point = path.codePointAt(at);
      const character = point === undefined ? "" : String.fromCodePoint(point);
      return character !== "" && fits(character) ? [at + character.length] : [];
    });
}

function either(steps: readonly Step[]): Step {
  return (path, from) => [...new Set(steps.flatMap((step) => step(path, from)))];
}

function sequence(steps: readonly Step[]): Step {
  return (path, from) => steps.reduce((reached, step) => step(path, reached), [...from]);
}

const anything: Step = (path, from) => {
  const first = from.reduce((least, at) => Math.min(least, at), path.length + 1);
  return Array.from({ length: path.length + 1 - first }, (_, index) => first + index);
};

function characterClass(text: string): Step {
  const negated = /^\[[!^]/.test(text);
  const ranges = [...text.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  const holds = (character: string): boolean =>
    ranges.some(([, low = "", high = low]) => low <= character && character <= high);
  // Routes in web frameworks are folders named like `[id]`.
  return either([literal(text), oneCharacter((character) => holds(character) !== negated)]);
}

function stepFor(text: string): Step {
  if (/^\*+\/$/.test(text)) return either([literal(""), sequence([anything, literal("/")])]);
  if (text.startsWith("*")) return anything;
  if (text === "?") return oneCharacter(() => true);
  if (text.length > 2 && text.startsWith("[")) return characterClass(text);
  if (text.length > 2 && text.startsWith("{")) return either(text.slice(1, -1).split(",").map(compile));
  return literal(text);
}

function compile(glob: string): Step {
  return sequence((glob.match(token) ?? []).map(stepFor));
}

/** True if the glob matches the path, or a folder that holds it. */
export function globCovers(glob: string, path: string): boolean {
  return compile(glob)(path, [0]).some((at) => at === path.length || path[at] === "/");
}
