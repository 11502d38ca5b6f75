export interface Order {
  readonly id: number;
  readonly customer: string;
  readonly price: number;
  readonly quantity: number;
}

export type Item = number | Order | Float64Array;

/** The job that every contestant runs. */
export function work(item: Item): unknown {
  if (typeof item === 'number') return item * item;
  if (item instanceof Float64Array) return item;
  return { id: item.id, total: item.price * item.quantity, label: `order for ${item.customer}` };
}

/** A fixed amount of arithmetic, so that it takes longer on a core that is shared. */
export function compute(rounds: number): number {
  let state = 1;
  for (let round = 0; round < rounds; round++) state = (Math.imul(state, 1103515245) + 12345) | 0;
  return state;
}
