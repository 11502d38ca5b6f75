import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { NodeJob } from './node-job.js';
import { WaitingList } from './waiting-list.js';

let made = 0;
const jobs = (count: number) =>
  Array.from({ length: count }, () => ({ index: made++, task: { id: 't', ahead: false } }) as NodeJob);

test('it keeps the order of a plain array, whatever is added, taken and removed', () => {
  const steps = fc.array(fc.tuple(fc.constantFrom('append', 'prepend', 'take', 'remove'), fc.nat(200)), {
    maxLength: 30,
  });
  fc.assert(
    fc.property(steps, (script) => {
      const list = new WaitingList();
      let model: NodeJob[] = [];
      for (const [step, count] of script) {
        if (step === 'take') {
          for (const job of model.splice(0, count)) expect(list.at(0) === job && list.take(1)[0] === job).toBe(true);
        } else if (step === 'remove') {
          const meant = model.filter(({ index }) => index % 7 === count % 7);
          expect(list.remove([...meant, ...meant])).toHaveLength(meant.length);
          model = model.filter((job) => !meant.includes(job));
        } else {
          const added = jobs(count);
          list[step](added);
          model = step === 'append' ? [...model, ...added] : [...added, ...model];
        }
        expect(list.size).toBe(model.length);
      }
      expect(list.all().map(({ index }) => index)).toEqual(model.map(({ index }) => index));
    }),
    { seed: 1, numRuns: 50 },
  );
});
