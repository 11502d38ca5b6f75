/** One line of the doctor's report. */
export interface Check {
  readonly check: string;
  readonly status: 'ok' | 'warn' | 'fail';
  readonly detail: string;
}

/** `problem` is what to do about it, or `false` if all is well. */
export function checked(
  check: string,
  facts: string,
  problem: string | false = false,
  status: Check['status'] = 'warn',
): Check {
  return problem ? { check, status, detail: `${facts} ${problem}` } : { check, status: 'ok', detail: facts };
}
