import type { WaitingJob } from '@rekindle/core';
import { decodeFrame, encodeFrame, partsOf } from '@rekindle/protocol';
import type { Tampering } from './cluster.js';
import type { Ledger } from './ledger.js';

/** Undoes one safeguard from outside, to show that the simulator notices. */
export interface Sabotage extends Tampering {
  meddle?(ledger: Ledger): void;
}

const isSmall = ({ task }: WaitingJob): boolean => task.name === 'Small';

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
  /** Nodes are not told what jobs need, so only the origins keep count. */
  accounting: {
    meddle(ledger) {
      const runStarted = ledger.runStarted.bind(ledger);
      ledger.runStarted = (owner) => {
        runStarted(owner);
        owner.run.outlet.events.on('job.dispatched', () => {
          for (const remote of owner.origin.roster.all()) {
            const { send } = Object.getPrototypeOf(remote);
            remote.send = (message, bytes) => send.call(remote, { ...message, needs: undefined }, bytes);
          }
        });
      };
    },
  },
  /** The stream's jobs are always put before a job that waits, so nothing is ever kept for that one. */
  reservation: {
    collision: { order: (waiting) => void waiting.sort((a, b) => Number(isSmall(b)) - Number(isSmall(a))) },
  },
} satisfies Record<string, Sabotage>;

export type Safeguard = keyof typeof SABOTAGES;
