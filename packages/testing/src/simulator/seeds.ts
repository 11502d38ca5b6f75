import { withCulprits } from './culprits.js';
import { Dice } from './dice.js';
import { withLimits } from './limit-plans.js';
import { withResources } from './resources.js';
import { drawScenario, type Scenario } from './scenario.js';
import { withStoredWork } from './stored-work.js';
import { withVariety } from './variety.js';

const SHARE_WITH_RESOURCES = 0.3;
/** Tests pin these for the faults that they once showed, so no variation may change them. */
const PLAIN_SEEDS = [3651, 50_635];

/** Each variation has dice of its own, so that changing one leaves the seeds that lack it as they were. */
export function scenarioFor(seed: number, dice: Dice): Scenario {
  const plain = drawScenario(dice);
  if (PLAIN_SEEDS.includes(seed)) return plain;
  const stored = withStoredWork(plain, new Dice(seed ^ 0x5707ed));
  const crowded = withCulprits(stored, new Dice(seed ^ 0x2c0197a5));
  const resourceDice = new Dice(~seed);
  const sized = resourceDice.chance(SHARE_WITH_RESOURCES) ? withResources(crowded, resourceDice) : crowded;
  return withVariety(withLimits(sized, resourceDice), new Dice(seed ^ 0x7a51e7b3));
}
