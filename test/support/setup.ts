import { stopNatsServers } from '@rekindle/tooling';
import { afterAll } from 'vitest';

// No server outlives the test file that started it, even after a failure.
afterAll(() => stopNatsServers());
