import {
  type FailoverInput,
  type FailoverSpi,
  isJobsOwnFailure,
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
}

const checkOptions = settingsCheck({
  ...ALLOWANCE_RULES,
  initialDelay: setting.milliseconds(0),
  maximumDelay: setting.milliseconds(0),
  factor: setting.number(1, 100),
  jitter: setting.number(0, 1),
});

/** Waits longer after each failure of the job's own, then retries: on a new node if there is one, else on any. */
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
      backOff: ({ context: { attempts, random } }) => {
        const failures = attempts.filter(isJobsOwnFailure).length;
        return Math.min(maximumDelay, initialDelay * factor ** (failures - 1)) * (1 - jitter * random());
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
  return builtIn(withTraits(policy, { waitsUpTo: maximumDelay }), 'backoffFailover', options);
}
