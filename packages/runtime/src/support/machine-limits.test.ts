import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cpuQuota } from './machine-limits.js';

const NONE = Number.POSITIVE_INFINITY;

test.each([
  ['a container', '0::/', { 'cpu.max': '150000 100000' }, 1.5],
  ['a container with no limit', '0::/', { 'cpu.max': 'max 100000' }, NONE],
  ['a service in a tighter slice', '0::/a/b', { 'a/cpu.max': '50000 100000', 'a/b/cpu.max': '400000 100000' }, 0.5],
  [
    'a container on version 1',
    '5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1\n0::/',
    { 'cpu,cpuacct/cpu.cfs_quota_us': '200000', 'cpu,cpuacct/cpu.cfs_period_us': '100000' },
    2,
  ],
  ['version 1 with no limit', '1:cpu:/', { 'cpu/cpu.cfs_quota_us': '-1', 'cpu/cpu.cfs_period_us': '100000' }, NONE],
  ['a system without control groups', '', {}, NONE],
])('the CPU quota of %s', (_, membership, groupFiles, cores) => {
  const root = mkdtempSync(join(tmpdir(), 'rekindle-cgroup-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const files = Object.entries(groupFiles).map(([path, text]) => [`sys/fs/cgroup/${path}`, text] as const);
  for (const [path, text] of [['proc/self/cgroup', membership] as const, ...files]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `${text}\n`);
  }
  expect(cpuQuota(root)).toBe(cores);
});
