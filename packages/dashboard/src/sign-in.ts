import { createHash } from 'node:crypto';

const STYLE = `:root{color-scheme:light dark;font:15px/1.5 system-ui,sans-serif}
body{max-width:26em;margin:15vh auto;padding:0 1em}input,button{font:inherit;padding:.3em .6em}`;
const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64');

export const SIGN_IN_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': `default-src 'none'; img-src data:; style-src 'sha256-${STYLE_HASH}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`,
};

/** What the address asked for, such as a task, apart from signing in. The form passes it on as `then`. */
export function destinationOf(query: URLSearchParams): string {
  const destination = new URLSearchParams(query.get('then') ?? query);
  destination.delete('token');
  return destination.toString();
}

export function signInPage(query: URLSearchParams): string {
  // A query's text has no character that ends an attribute.
  const destination = destinationOf(query).replaceAll('&', '&amp;');
  return `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · Rekindle</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
<h1>Rekindle</h1>
${query.has('token') ? '<p role="alert"><b>That token is not the right one.</b></p>' : ''}
<p>This dashboard needs its token. It is in the address that "rekindle dashboard" printed.</p>
<form>
<label>Token <input name="token" type="password" required autofocus></label>
<input name="then" type="hidden" value="${destination}">
<button>Sign in</button>
</form>
</html>`;
}
