import { stopNatsServers } from '@rekindle/tooling';
import { afterAll, vi } from 'vitest';

// The next file may run in this process. It meets no server or stub of this one, even after a failure.
afterAll(async () => {
  vi.useRealTimers().restoreAllMocks().unstubAllEnvs();
  await stopNatsServers();
});
