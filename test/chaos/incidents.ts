/** A fault's effects on a node may show this long after it is over. */
const AFTERMATH = 6000;

/** When each node was under a fault. Only that excuses what happens to the jobs on it. */
export class Incidents {
  readonly #spans: { readonly node: string; readonly from: number; to: number }[] = [];

  /** Gives the function that ends it. */
  begin(node: string, from = Date.now()): (at?: number) => void {
    const span = { node, from, to: Number.POSITIVE_INFINITY };
    this.#spans.push(span);
    return (at = Date.now()) => {
      span.to = at + AFTERMATH;
    };
  }

  touched(node: string, from: number, to = from): boolean {
    return this.#spans.some((span) => span.node === node && span.from <= to && span.to >= from);
  }
}
