import type { Container } from "dockerode";
import { quoted } from "../../core/formats/shell.ts";
import { exportOf, Session, sessionShell } from "../session.ts";
import type { Shell } from "../shell.ts";
import { containerShell, type Exec, type ExecRequest, startExec } from "./exec.ts";
import { boxUser } from "./layout.ts";

// A container has at most one idle session, which runs as the box's user. So the end of any command kills it.

/** By the container's name. */
const idle = new Map<string, Promise<Session<Exec> | null>>();

/** Gives null if the container cannot run one. A plain exec then finds out why. */
async function open(container: Container): Promise<Session<Exec> | null> {
  const session = await Session.open((sinks) =>
    startExec(container, { script: "exec sh -s", args: [], user: boxUser, ...sinks }),
  );
  return (await session.ask(":")) === 0 ? session : null;
}

function keep({ id }: Container, opening: Promise<Session<Exec> | null>): void {
  idle.get(id)?.then((earlier) => earlier?.close());
  const kept = opening.catch(() => null);
  idle.set(id, kept);
  const forget = (): boolean => idle.get(id) === kept && idle.delete(id);
  kept
    .then((session) => {
      // An idle session must not keep a closed sandbox's process alive.
      if (idle.get(id) === kept) session?.link.stdin.unref?.();
      return session?.link.ended;
    })
    .then(forget, forget);
}

async function take(container: Container): Promise<Session<Exec> | null> {
  const kept = idle.get(container.id);
  idle.delete(container.id);
  const session = await kept;
  session?.link.stdin.ref?.();
  if (await session?.answers()) return session ?? null;
  session?.close();
  return open(container);
}

/** Opens a session for scripts that are about to come. The container's firewall has to be set. */
export const openAhead = (container: Container): void => keep(container, open(container));

/** Like `containerShell`, but quicker. It is not for a script that kills the processes of the box's user. */
export const quickShell = (container: Container): Shell =>
  sessionShell(
    { take: () => take(container), giveBack: (session) => keep(container, Promise.resolve(session)) },
    containerShell(container),
  );

/** Like `startExec` as the box's user, but the idle session becomes the script if there is one. */
export async function quickExec(container: Container, request: Omit<ExecRequest, "user">): Promise<Exec> {
  const { script, args, env = {}, cwd = "/" } = request;
  const session = idle.has(container.id) ? await take(container) : null;
  const enter = `cd ${quoted(cwd)} && unset OLDPWD && ${exportOf(env)}`;
  // A shell cannot set every variable that Docker can.
  if (!session || (await session.ask(`(${enter})`)) !== 0) {
    session?.close();
    return startExec(container, { ...request, user: boxUser });
  }
  const words = [script, "sh", ...args].map(quoted).join(" ");
  await session.become(`set -- "$(command -v sh)"; ${enter} && exec "$1" -c ${words}`, request);
  return session.link;
}
