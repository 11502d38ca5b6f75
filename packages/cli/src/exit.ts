export const EXIT = { ok: 0, failed: 1, usage: 2, partial: 3, SIGINT: 130, SIGTERM: 143 } as const;

/** A failure whose message says all, so that no stack is shown. */
export class CommandError extends Error {
  readonly exitCode: number = EXIT.failed;
}

/** The command line itself is wrong, so running it again cannot help. */
export class UsageError extends CommandError {
  override readonly exitCode = EXIT.usage;
}

/** Ends the process once its output has been taken, even if a user's module left a timer or a socket open. */
export async function exit(): Promise<never> {
  await new Promise((resolve) => process.stderr.write('', resolve));
  process.exit();
}
