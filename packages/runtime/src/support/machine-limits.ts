import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { join } from 'node:path';

export interface MachineLimits {
  /** May be a fraction. */
  readonly cores: number;
  /** The limit of the container or service, if it is below the machine's memory. */
  readonly memoryMiB: number | undefined;
  readonly machineMiB: number;
}

/** What this process and its children may use together. */
export function machineLimits(): MachineLimits {
  const memory = process.constrainedMemory();
  return {
    cores: Math.min(availableParallelism(), cpuQuota('/')),
    memoryMiB: memory > 0 && memory < totalmem() ? Math.floor(memory / 2 ** 20) : undefined,
    machineMiB: Math.floor(totalmem() / 2 ** 20),
  };
}

/** The cores allowed by Linux control groups, which Node 20 does not look at. `root` is that of the file system. */
export function cpuQuota(root: string): number {
  const read = (...path: string[]): string => {
    try {
      return readFileSync(join(root, ...path), 'utf8');
    } catch {
      return '';
    }
  };
  // Each line is `id:controllers:path`. Version 2 names no controllers.
  const quotas = [...read('proc/self/cgroup').matchAll(/^\d+:(|(?:\w+,)*cpu(?:,\w+)*):(.*)$/gm)].flatMap(
    ([, controllers = '', path = '']) =>
      // Every ancestor's limit applies. In a container, its own group may be mounted as the top one.
      path.split('/').map((_, depth, steps) => {
        const group = join('sys/fs/cgroup', controllers, ...steps.slice(0, depth + 1));
        const [quota, period] = controllers
          ? [read(group, 'cpu.cfs_quota_us'), read(group, 'cpu.cfs_period_us')]
          : read(group, 'cpu.max').split(' ');
        return Number(quota) / Number(period);
      }),
  );
  return Math.min(...quotas.filter((quota) => quota > 0));
}
