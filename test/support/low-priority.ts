import { getPriority, setPriority } from 'node:os';

// These tests, and the processes that they start, give way to those that put bounds on real time.
setPriority(Math.max(getPriority(), 5));
