import { readFileSync } from 'node:fs';

const page = readFileSync(new URL('../../docs/security.md', import.meta.url), 'utf8');
const [, opening, entry = '', closing] = /```conf\n(.*?users: \[\n)(.*)( {2}\]\n\}\n)```/s.exec(page) ?? [];

/** The server configuration in the docs, with a user for each grid whose password is `<grid>-word`. */
export function documentedPermissions(...grids: string[]): string {
  const users = grids.map((grid) => entry.replaceAll('billing', grid).replace('$BILLING_PASSWORD', `"${grid}-word"`));
  return `${opening}${users.join('')}${closing}`;
}
