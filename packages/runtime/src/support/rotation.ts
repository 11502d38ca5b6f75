const ITEMS_PER_ROUND = 50;
const TICKS_PER_ROUND = 4;

/**
 * Goes round a changing collection a few items at a time, so that the work of each round is bounded. A round stops at
 * the end of the collection, and the next starts again. `all` gives a live iterator, such as a `Map`'s.
 */
export function visitInRotation<TItem>(
  ticker: { onTick(listener: () => void): void },
  all: () => Iterator<TItem>,
  visit: (item: TItem) => unknown,
): void {
  let remaining: Iterator<TItem> | undefined;
  let ticks = 0;
  ticker.onTick(() => {
    if (++ticks % TICKS_PER_ROUND > 0) return;
    remaining ??= all();
    for (let visited = 0; remaining && visited < ITEMS_PER_ROUND; visited++) {
      const step = remaining.next();
      if (step.done) remaining = undefined;
      else visit(step.value);
    }
  });
}
