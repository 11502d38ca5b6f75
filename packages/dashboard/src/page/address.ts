/** What the page's address holds, so that a link, a reload or a sign-in leads back to the same view. */
export interface Address {
  readonly task?: string | undefined;
  /** Without it, the id's latest run. */
  readonly run?: string | undefined;
  readonly job?: string | undefined;
  readonly state?: string | undefined;
  readonly name?: string | undefined;
  readonly search?: string | undefined;
}

const FIELDS = ['task', 'run', 'job', 'state', 'name', 'search'] as const;

export function readAddress(): Address {
  const query = new URLSearchParams(location.search);
  return Object.fromEntries(FIELDS.map((field) => [field, query.get(field) || undefined]));
}

export function hrefOf(address: Address): string {
  const query = new URLSearchParams(FIELDS.flatMap((field) => (address[field] ? [[field, address[field]]] : [])));
  return query.size > 0 ? `./?${query}` : './';
}
