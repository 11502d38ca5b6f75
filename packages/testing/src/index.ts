export type { ManualClock } from './manual-clock.js';
export { checkFailoverPolicy, type PolicyCheckOptions } from './policy-contract.js';
export { startTestGrid, type TestGrid, type TestGridOptions } from './test-grid.js';
