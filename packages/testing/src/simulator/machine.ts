import { Host } from '../host.js';
import { VirtualProcess } from '../virtual-process.js';
import { SILENCE_TIMEOUT } from './scenario.js';

/** Shorter than any run of missed probes that raises suspicion. */
const HARMLESS_RESET = 60;
/** The share of a timeout that a fault may take up without anyone being given up for dead. */
const HARMLESS_SHARE = 0.7;

/** A host, with a record of what has been done to it. That decides which failures its faults justify. */
export class Machine extends Host {
  /** The length of all faults so far that kept it from being heard. */
  silentMs = 0;
  /** Of those, the ones in which the broker knew that it was away. */
  unpluggedMs = 0;
  /** It was killed, or told to stop. */
  isGoing = false;
  /** A fault has killed one, and no job is to blame. */
  lostExecutor = false;
  /** A job has crashed or blocked an executor, which other jobs may have shared. */
  hadCulprit = false;
  /** One has crashed or been blocked, for whatever reason. */
  lostCoordinator = false;
  isModuleBroken = false;
  hadBrokenModule = false;
  /** How far its clock is ahead. */
  skew = 0;

  override now(): number {
    return super.now() + this.skew;
  }

  /** Whether an origin or another node may have taken it for dead. */
  get mayLookDead(): boolean {
    return this.isGoing || this.mayBeLost;
  }

  /** The same, leaving out that it said goodbye. */
  get mayBeLost(): boolean {
    return !this.isAlive || this.unpluggedMs >= HARMLESS_RESET || this.silentMs >= SILENCE_TIMEOUT * HARMLESS_SHARE;
  }

  /** Whether nodes may have ended its jobs as orphans. */
  mayHaveLeftOrphans(orphanTimeout: number): boolean {
    return this.isGoing || this.lostCoordinator || this.silentMs >= orphanTimeout * HARMLESS_SHARE;
  }

  /** Whether nodes may have taken slots from its jobs while it had no connection. */
  get mayHaveLostSlots(): boolean {
    return this.unpluggedMs >= HARMLESS_RESET && this.silentMs >= SILENCE_TIMEOUT * HARMLESS_SHARE;
  }
}

/** The machine that a process, or a child of one, runs on. */
export function machineOf(process: unknown): Machine {
  return process instanceof VirtualProcess && !(process instanceof Machine)
    ? machineOf(process.parent)
    : (process as Machine);
}
