// The team's own library: synchronous arithmetic that knows nothing of the grid.

const BINS = 2000;
const WORST_LOSS = 20;
const POSITIONS = 250;

/** What some simulated days came to. Losses are percentages of the portfolio. */
export interface Losses {
  readonly paths: number;
  readonly sum: number;
  readonly sumOfSquares: number;
  readonly histogram: Uint32Array;
}

export const NO_LOSSES: Losses = { paths: 0, sum: 0, sumOfSquares: 0, histogram: new Uint32Array(BINS) };

/** A linear congruential generator. Its seed is scrambled, so that neighbouring seeds give unrelated streams. */
function seededRandom(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Made-up daily returns, in place of a real snapshot. */
export function sampleMarket(megabytes: number): Float64Array {
  const random = seededRandom(-7);
  const length = (megabytes * 2 ** 20) / Float64Array.BYTES_PER_ELEMENT;
  return new Float64Array(length).map(() => 60 * (random() - random()));
}

/** Each path gives every position a return that is drawn from the market's history. */
export function simulate(market: Float64Array, seed: number, paths: number): Losses {
  const random = seededRandom(seed);
  const histogram = new Uint32Array(BINS);
  let sum = 0;
  let sumOfSquares = 0;
  for (let path = 0; path < paths; path++) {
    let loss = 0;
    for (let position = 0; position < POSITIONS; position++) {
      loss -= (market[Math.floor(random() * market.length)] ?? 0) / POSITIONS;
    }
    const bin = Math.min(BINS - 1, Math.max(0, Math.floor((loss / WORST_LOSS) * BINS)));
    histogram[bin] = (histogram[bin] ?? 0) + 1;
    sum += loss;
    sumOfSquares += loss * loss;
  }
  return { paths, sum, sumOfSquares, histogram };
}

export function merge(a: Losses, b: Losses): Losses {
  return {
    paths: a.paths + b.paths,
    sum: a.sum + b.sum,
    sumOfSquares: a.sumOfSquares + b.sumOfSquares,
    histogram: a.histogram.map((paths, bin) => paths + (b.histogram[bin] ?? 0)),
  };
}

/** Of the mean loss. */
export function standardError({ paths, sum, sumOfSquares }: Losses): number {
  return Math.sqrt((sumOfSquares / paths - (sum / paths) ** 2) / paths);
}

/** The loss that this share of the paths stays under. */
export function percentile({ paths, histogram }: Losses, share: number): number {
  let under = 0;
  const bin = histogram.findIndex((inBin) => {
    under += inBin;
    return under >= share * paths;
  });
  return ((bin + 1) / BINS) * WORST_LOSS;
}
