const SHORTEST_SAMPLE_MS = 1000;

export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] as number) + (sorted[Math.ceil(middle)] as number)) / 2;
}

export async function timed<TValue>(run: () => Promise<TValue>): Promise<{ ms: number; value: TValue }> {
  const start = performance.now();
  const value = await run();
  return { ms: performance.now() - start, value };
}

/** Repeats `run` until it has taken a second in all, and gives each time. Checking its answer is not timed. */
export async function sample<TValue>(run: () => Promise<TValue>, verify: (value: TValue) => void): Promise<number[]> {
  const times: number[] = [];
  for (let total = 0; total < SHORTEST_SAMPLE_MS; ) {
    const { ms, value } = await timed(run);
    verify(value);
    times.push(ms);
    total += ms;
  }
  return times;
}

/** Units a second, where each of `times` covers `units`. */
export function rate(units: number, times: readonly number[]): number {
  return (units * times.length * 1000) / times.reduce((sum, ms) => sum + ms, 0);
}

/** Warms each measurement up, then takes them in turns, and gives each one's median. */
export async function interleaved(
  repeats: number,
  measurements: readonly (() => Promise<number>)[],
  warmUps = 1,
): Promise<number[]> {
  const samples = measurements.map((): number[] => []);
  for (let round = 0; round < warmUps + repeats; round++) {
    for (let turn = 0; turn < measurements.length; turn++) {
      const at = (turn + round) % measurements.length;
      const figure = await (measurements[at] as () => Promise<number>)();
      if (round >= warmUps) samples[at]?.push(figure);
    }
  }
  return samples.map(median);
}
