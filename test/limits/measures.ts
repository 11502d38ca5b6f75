/** The most of these times that fall in any `per` ms. */
export function mostWithin(times: number[], per: number): number {
  const sorted = times.toSorted((a, b) => a - b);
  let from = 0;
  return sorted.reduce((most, time, at) => {
    while (time - sorted[from]! >= per) from++;
    return Math.max(most, at - from + 1);
  }, 0);
}

/** The most of these spans that overlap. */
export function mostAtOnce(spans: { from: number; to: number }[]): number {
  const edges = spans.flatMap(({ from, to }) => [[from, 1] as const, [to, -1] as const]);
  let open = 0;
  let most = 0;
  for (const [, step] of edges.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    open += step;
    most = Math.max(most, open);
  }
  return most;
}
