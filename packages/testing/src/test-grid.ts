import { type ConnectionOptions, GridError, invalidOption, quoted, setting, settingsCheck } from '@rekindle/core';
import { MemoryNetwork, MemoryStore } from '@rekindle/memory';
import { Subjects } from '@rekindle/protocol';
import { openGrid, resolveOptions, type Surroundings } from '@rekindle/runtime';
import { pino } from 'pino';
import type { Grid, GridNode, GridOptions } from 'rekindle';
import { Host } from './host.js';
import { type ManualClock, TestClock } from './manual-clock.js';
import { seededRandom } from './seeded-random.js';

export interface TestGridOptions extends Omit<GridOptions, keyof ConnectionOptions | 'isolation'> {
  /** Decides ids, jitter and random balancing. Default: 1. */
  readonly seed?: number;
}

/** A node, a node's name, or `'origin'` for the side that submits tasks. */
type Target = GridNode | string;

/** A real grid in this process, whose faults and time are in the test's hands. */
export interface TestGrid extends Grid {
  readonly clock: ManualClock;
  /** Ends a node without a word, like `kill -9`. */
  kill(node: Target): Promise<void>;
  /** Holds back its timers and messages, like `kill -STOP`. */
  freeze(target: Target): void;
  /** Lets it catch up. With no target, everything thaws. */
  thaw(target?: Target): void;
  /** Drops all that it sends or is sent, and keeps it from the store. It goes on running. */
  partition(target: Target): void;
  /** Ends a partition. With no target, all of them. */
  heal(target?: Target): void;
}

const ORIGIN = 'origin';
const START_OF_TIME = Date.UTC(2030, 0, 1);
const WEEK = 7 * 86_400_000;
const checkSeed = settingsCheck({ seed: setting.count(0, 2 ** 32 - 1) });

/** Starts a grid for a test: no broker, no processes and no real timers. Call `grid.stop()` when done. */
export async function startTestGrid({ seed = 1, ...given }: TestGridOptions): Promise<TestGrid> {
  checkSeed('startTestGrid()', { seed });
  const options = await resolveOptions('startTestGrid()', { isolation: 'inline', ...given }, {});
  if (options.servers !== undefined || options.isolation !== 'inline') {
    throw invalidOption('A test grid runs in this process alone. Drop servers and isolation, or use startGrid().');
  }
  const clock = new TestClock(START_OF_TIME);
  const network = new MemoryNetwork({ clock });
  const store = new MemoryStore({ clock, retention: options.retention ?? WEEK });
  const shared = {
    random: seededRandom(seed),
    log: options.logger ?? pino({ level: 'silent' }, { write() {} }),
    subjects: new Subjects(options.grid ?? 'default'),
    timing: options.timing,
  };
  const hosts: Host[] = [];

  function worldOf(name: string): Surroundings {
    const host = new Host(clock, network.connect(name), store);
    hosts.push(host);
    return { ...shared, ...host.ports };
  }

  const grid = await openGrid({ world: worldOf(ORIGIN), worldOfNode: worldOf, describeBroker: undefined }, options);

  function hostsOf(target: Target): Host[] {
    const name = typeof target === 'string' ? target : target?.name;
    const names = [ORIGIN, ...grid.localNodes.map((node) => node.name)];
    if (names.includes(name)) return hosts.filter((host) => host.name === name);
    throw new GridError('UNKNOWN_NODE', `Nothing on the test grid is named "${name}". Use one of ${quoted(names)}.`);
  }

  const { stop } = grid;
  const controls: Omit<TestGrid, Exclude<keyof Grid, 'stop'>> = {
    clock,
    async kill(node) {
      const killed = hostsOf(node);
      const name = killed[0]?.name;
      if (name === ORIGIN) throw invalidOption('The test speaks through the origin. Freeze or partition it instead.');
      for (const host of killed) host.kill();
      await Promise.all(grid.localNodes.filter((local) => local.name === name).map((local) => local.kill()));
    },
    freeze(target) {
      for (const host of hostsOf(target)) host.freeze();
    },
    thaw(target) {
      for (const host of target === undefined ? hosts : hostsOf(target)) host.thaw();
    },
    partition(target) {
      for (const host of hostsOf(target)) host.isCutOff = true;
    },
    heal(target) {
      for (const host of target === undefined ? hosts : hostsOf(target)) host.isCutOff = false;
    },
    stop(stopOptions) {
      controls.heal();
      controls.thaw();
      return clock.until(stop(stopOptions));
    },
  };
  return Object.assign(grid, controls);
}
