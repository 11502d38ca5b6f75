import {
  type FailoverInput,
  type FailoverSpi,
  GridError,
  isJobsOwnFailure,
  messageOf,
  type RemoteError,
  retryAfterOf,
  setting,
  settingsCheck,
  withTraits,
} from '@rekindle/core';
import { setup } from 'xstate';
import { builtIn } from '../built-in.js';
import { ALLOWANCE_RULES, type Allowances, isSpent, nodesNotFailedOn } from './allowances.js';

export interface BackoffOptions extends Allowances {
  /** The wait after the first failure, in ms. Default: 100. */
  readonly initialDelay?: number;
  /** Default: 30,000. */
  readonly maximumDelay?: number;
  /** What each further failure multiplies the wait by. Default: 2. */
  readonly factor?: number;
  /** The share of each wait that chance may take off, from 0 to 1. Default: 0.5. */
  readonly jitter?: number;
  /** Whether an error that a job threw is worth a retry. Default: every one is. */
  readonly retryOn?: (error: RemoteError) => boolean;
}

const checkOptions = settingsCheck({
  ...ALLOWANCE_RULES,
  initialDelay: setting.milliseconds(0),
  maximumDelay: setting.milliseconds(0),
  factor: setting.number(1, 100),
  jitter: setting.number(0, 1),
  retryOn: setting.callback,
});

/** Node's timers can fire this much early. */
const TIMER_LEAD = 1;

function retriesBy(retryOn: BackoffOptions['retryOn'], error: RemoteError): boolean {
  let answer: unknown;
  try {
    answer = retryOn ? retryOn(error) : true;
  } catch (thrown) {
    throw new GridError('POLICY_FAILED', `The retryOn of backoffFailover() threw: ${messageOf(thrown)}`, {
      cause: thrown,
    });
  }
  if (!(answer instanceof Promise)) return Boolean(answer);
  answer.catch(() => undefined);
  throw new GridError('POLICY_FAILED', 'The retryOn of backoffFailover() returned a promise. Make it synchronous.');
}

/**
 * Waits longer after each failure of the job's own, thrown errors included, and at least the error's `retryAfter`.
 * Then it retries: on a new node if there is one, else on any.
 */
export function backoffFailover(options: BackoffOptions = {}): FailoverSpi {
  checkOptions('backoffFailover()', options);
  const { initialDelay = 100, maximumDelay = 30_000, factor = 2, jitter = 0.5 } = options;
  const policy = setup({
    types: { context: {} as FailoverInput, input: {} as FailoverInput },
    guards: {
      spent: ({ context }) => isSpent(context, options),
      blameless: ({ context }) => !isJobsOwnFailure(context.jobResult),
    },
    delays: {
      backOff: ({ context: { attempts, jobResult, random } }) => {
        const failures = attempts.filter(isJobsOwnFailure).length;
        const wait = Math.min(maximumDelay, initialDelay * factor ** (failures - 1)) * (1 - jitter * random());
        const asked = retryAfterOf(jobResult.error);
        return asked > 0 ? Math.max(wait, asked + TIMER_LEAD) : wait;
      },
    },
  }).createMachine({
    id: 'backoffFailover',
    context: ({ input }) => input,
    initial: 'deciding',
    output: ({ event }) => event.output,
    states: {
      deciding: {
        always: [{ guard: 'spent', target: 'refused' }, { guard: 'blameless', target: 'chosen' }, 'waiting'],
      },
      waiting: { after: { backOff: 'chosen' } },
      refused: { type: 'final', output: () => null },
      chosen: {
        type: 'final',
        output: ({ context }) => {
          const fresh = nodesNotFailedOn(context).filter(({ id }) => id !== context.jobResult.node.id);
          return context.getBalancedNode(fresh.length > 0 ? fresh : context.topology);
        },
      },
    },
  });
  const retries = (error: RemoteError): boolean => retriesBy(options.retryOn, error);
  return builtIn(withTraits(policy, { name: 'backoff', waitsUpTo: maximumDelay, retries }), 'backoffFailover', options);
}
