export interface Order {
  readonly id: number;
  readonly customer: string;
  readonly price: number;
  readonly quantity: number;
}

/** What goes to a worker and comes back unchanged. */
export type Payload = readonly object[] | string | Buffer | Float64Array;
export type Item = number | Order | Payload;

/** The job that every contestant runs. */
export function work(item: Item): unknown {
  if (typeof item === 'number') return item * item;
  if (typeof item === 'string' || !('customer' in item)) return item;
  return { id: item.id, total: item.price * item.quantity, label: `order for ${item.customer}` };
}

/** A fixed amount of arithmetic, so that it takes longer on a core that is shared. */
export function compute(rounds: number): number {
  let state = 1;
  for (let round = 0; round < rounds; round++) state = (Math.imul(state, 1103515245) + 12345) | 0;
  return state;
}
