import { html, nothing, type TemplateResult } from 'lit-html';

/** A shared stretch that is this short is kept with what follows it, back to the last separator. */
const SHORT_WORD = /[^-_.:/ ]{0,6}$/u;

function sharedLength(name: string, other = ''): number {
  let length = 0;
  while (length < name.length && name[length] === other[length]) length++;
  return length;
}

/**
 * Splits each name where it starts to differ from the name most like it. Where space is short the first part is cut,
 * so that `worker-7d9f8c6b5-x2kqp` and `worker-7d9f8c6b5-m4tzw` can still be told apart.
 */
function splitNames(names: readonly string[]): Map<string, [shared: string, own: string]> {
  const sorted = [...new Set(names)].sort();
  return new Map(
    sorted.map((name, at) => {
      const length = Math.max(sharedLength(name, sorted[at - 1]), sharedLength(name, sorted[at + 1]));
      const shared = name.slice(0, length).replace(SHORT_WORD, '');
      return [name, [shared, name.slice(shared.length)]];
    }),
  );
}

/** Gives a way to draw any of these names on one line. */
export function namer(names: readonly string[]): (name: string) => TemplateResult {
  const parts = splitNames(names);
  const span = (part: string) => (part ? html`<span>${part}</span>` : nothing);
  return (name) => html`<span class="short-name" title=${name}>${parts.get(name)?.map(span)}</span>`;
}
