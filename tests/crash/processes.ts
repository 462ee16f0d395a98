export function unlessGone(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

export const kill = (pid) => unlessGone(() => process.kill(Number(pid), "SIGKILL"));
