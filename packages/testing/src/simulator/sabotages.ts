import { decodeFrame, encodeFrame, partsOf } from '@rekindle/protocol';
import type { Tamper } from './cluster.js';
import type { Ledger } from './ledger.js';

/** Undoes one safeguard from outside, to show that the simulator notices. */
export interface Sabotage {
  readonly tamper?: Tamper;
  meddle?(ledger: Ledger): void;
}

export const SABOTAGES = {
  /** The value of an attempt that was given up is taken for that of the next attempt. */
  fencing: {
    meddle(ledger) {
      ledger.bodyReturned = (execution, value) => {
        const run = ledger.owners.at(-1)?.run;
        run?.outlet.events.on('job.dispatched', ({ index }) => {
          const job = index === execution.index && execution.isSuperseded ? run.job(index) : undefined;
          const attempt = job?.underWay.current;
          if (attempt) job.send({ type: 'VALUE', attempt, value, encoded: value, bytes: value.length });
        });
      };
    },
  },
  /** A request to send a lost frame again arrives as a mere acknowledgement. */
  reconciliation: {
    tamper: (transport) => ({
      ...transport,
      publish(subject, data) {
        const frame = subject.includes('.peer.') ? decodeFrame(Buffer.concat(partsOf(data))) : undefined;
        transport.publish(subject, frame?.kind === 'resend' ? encodeFrame({ ...frame, kind: 'ack' }) : data);
      },
    }),
  },
} satisfies Record<string, Sabotage>;

export type Safeguard = keyof typeof SABOTAGES;
