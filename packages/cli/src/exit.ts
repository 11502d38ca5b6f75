export const EXIT = { ok: 0, failed: 1, usage: 2, interrupted: 130, terminated: 143 } as const;

/** The command line itself is wrong, so running it again cannot help. */
export class UsageError extends Error {}

/** Ends the process once its output has been taken, even if a user's module left a timer or a socket open. */
export async function exit(): Promise<never> {
  await new Promise((resolve) => process.stderr.write('', resolve));
  process.exit();
}
