import { residentMiB } from './process-family.js';

const CHECK_INTERVAL = 100;
/** Ending a process smaller than this would free little, and its replacement would take as much. */
const WORTH_ENDING_MIB = 128;

export interface LimitedWorker {
  readonly pid: number;
  /** Metered executors go last, since their jobs have declared what they use. A node's only coordinator never goes. */
  readonly role: 'ordinary' | 'metered' | 'coordinator';
  end(): void;
}

/**
 * Keeps a node's workers within their container's memory together. Their heap limits see to that for the usual number
 * of them, so it looks only while there are more.
 */
export class SharedLimit {
  readonly #limitMiB: number;
  readonly #usual: number;
  readonly #workers = new Set<LimitedWorker>();
  #timer: NodeJS.Timeout | undefined;

  constructor(limitMiB: number, usualExecutors: number) {
    this.#limitMiB = limitMiB;
    this.#usual = usualExecutors;
  }

  /** Call the answer when the worker has ended. */
  watch(worker: LimitedWorker): () => void {
    this.#workers.add(worker);
    this.#review();
    return () => {
      this.#workers.delete(worker);
      this.#review();
    };
  }

  get #coordinators(): number {
    return [...this.#workers].filter(({ role }) => role === 'coordinator').length;
  }

  #review(): void {
    const coordinators = this.#coordinators;
    if (this.#workers.size - coordinators > this.#usual || coordinators > 1) {
      this.#timer ??= setInterval(() => this.#check(), CHECK_INTERVAL).unref();
    } else {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
  }

  #check(): void {
    const sizes = [...this.#workers].map((worker) => ({ worker, mib: residentMiB(String(worker.pid)) }));
    if (sizes.reduce((sum, { mib }) => sum + mib, 0) <= this.#limitMiB) return;
    const large = sizes.filter(({ mib }) => mib >= WORTH_ENDING_MIB).sort((a, b) => b.mib - a.mib);
    const largest = (...roles: LimitedWorker['role'][]) =>
      large.find(({ worker }) => roles.includes(worker.role))?.worker;
    const victim =
      (this.#coordinators > 1 ? largest('ordinary', 'coordinator') : largest('ordinary')) ?? largest('metered');
    if (!victim) return;
    // Its memory takes a moment to go, and must not cost another its life meanwhile.
    this.#workers.delete(victim);
    victim.end();
  }
}
