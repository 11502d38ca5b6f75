import type { WaitingJob } from '@rekindle/core';
import {
  decodeFrame,
  decodeRecord,
  encodeFrame,
  encodeRecord,
  forwardingStore,
  partsOf,
  STORE_FORMAT_VERSION,
  type Store,
  type StoreEntry,
  type StoreMethod,
} from '@rekindle/protocol';
import type { TaskRun } from '@rekindle/runtime';
import type { Tampering } from './cluster.js';
import type { Ledger } from './ledger.js';

/** Undoes one safeguard from outside, to show that the simulator notices. */
export interface Sabotage extends Tampering {
  meddle?(ledger: Ledger): void;
}

const isSmall = ({ task }: WaitingJob): boolean => task.name === 'Small';

type Holders = { holders: Record<string, unknown>[] };

/** Passes the calls about limits through `intercept`. */
function withLimitCalls(store: Store, intercept: (method: StoreMethod, args: unknown[]) => Promise<unknown>): Store {
  return forwardingStore(
    () => store.maxEntryBytes,
    (method, args) => (String(args[1]).startsWith('limit.') ? intercept(method, args) : callOn(store, method, args)),
  );
}

function callOn(store: Store, method: StoreMethod, args: unknown[]): Promise<unknown> {
  return Reflect.apply(store[method], store, args);
}

/** Changes each holder's claims as a limit's ledger is read. */
function misreading(change: (claim: object) => object): Sabotage {
  return {
    tamperWithStore: (store) =>
      withLimitCalls(store, async (method, args) => {
        const entry = (await callOn(store, method, args)) as StoreEntry | undefined;
        if (method !== 'last' || !entry) return entry;
        const record = decodeRecord(entry.data.subarray(1), STORE_FORMAT_VERSION) as Holders;
        for (const holder of record.holders) {
          for (const kind of ['rateLimit', 'concurrencyLimit']) holder[kind] &&= change(holder[kind] as object);
        }
        return { ...entry, data: Buffer.concat([entry.data.subarray(0, 1), encodeRecord(record)]) };
      }),
  };
}

type Report = Parameters<TaskRun['attemptListener']['failed']>[1];

/** Calls `meddle` with each run of a task, as it starts. */
function withEachRun(meddle: (run: TaskRun) => void): Sabotage {
  return {
    meddle(ledger) {
      const runStarted = ledger.runStarted.bind(ledger);
      ledger.runStarted = (owner) => {
        runStarted(owner);
        meddle(owner.run);
      };
    },
  };
}

/** Changes what nodes report of the jobs that were in an executor when it died. */
function misreporting(change: Partial<Report>): Sabotage {
  return withEachRun(({ attemptListener }) => {
    const failed = attemptListener.failed.bind(attemptListener);
    attemptListener.failed = (attempt, report) => failed(attempt, report.bystander ? { ...report, ...change } : report);
  });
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
  /** Origins take each other's shares of a limit for nothing. */
  shares: misreading((claim) => ({ ...claim, share: 0 })),
  /** Origins never learn that another waits for a limit. */
  fairness: misreading((claim) => ({ ...claim, isWaiting: false })),
  /** Every job in an executor is charged with its crash. */
  blame: misreporting({ cause: 'crashed', bystander: false }),
  /** Suspects run again all together, so the culprit is never found. */
  narrowing: misreporting({ isolation: 0 }),
  /** A new owner takes over none of the attempts that nodes have kept for it. */
  takeover: withEachRun(({ dispatcher }) => {
    const resume = dispatcher.resume.bind(dispatcher);
    dispatcher.resume = (remote) => resume(remote, []);
  }),
} satisfies Record<string, Sabotage>;

export type Safeguard = keyof typeof SABOTAGES;
