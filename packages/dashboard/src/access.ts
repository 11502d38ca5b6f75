import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import { destinationOf, SIGN_IN_HEADERS, signInPage } from './sign-in.js';

export interface Reply {
  readonly status: number;
  readonly body: string | Buffer;
  readonly headers?: OutgoingHttpHeaders;
}

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8, 'ipv4');
loopback.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  return host === 'localhost' || loopback.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4');
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

/** Digests have one length, so the time taken tells nothing about the secret. */
function matches(offered: string | null | undefined, secret: string): boolean {
  return timingSafeEqual(digest(offered ?? ''), digest(secret));
}

/** Another site can point a name of its own at this machine, but not an address or one of these names. */
function isOwnHost(header: string | undefined, boundHost: string): boolean {
  const [, ipv6, other] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/.exec(header?.toLowerCase() ?? '') ?? [];
  const name = ipv6 ?? other ?? '';
  if (isLoopback(name)) return true;
  return !isLoopback(boundHost) && (isIP(name) !== 0 || name === boundHost || name === hostname().toLowerCase());
}

function checkToken(request: IncomingMessage, query: URLSearchParams, token: string): Reply | undefined {
  // Cookies are shared among a host's ports, so each dashboard has its own, which is not the token itself.
  const cookie = `rekindle-${request.socket.localPort}`;
  const pass = digest(token).toString('hex');
  if (matches(query.get('token'), token)) {
    const destination = destinationOf(query);
    const secure = request.headers['x-forwarded-proto'] === 'https' ? '; Secure' : '';
    const location = destination ? `./?${destination}` : './';
    const headers = { location, 'set-cookie': `${cookie}=${pass}; HttpOnly; SameSite=Lax${secure}` };
    return { status: 303, body: '', headers };
  }
  const { authorization = '', cookie: cookies = '' } = request.headers;
  if (matches(authorization, `Bearer ${token}`)) return undefined;
  if (cookies.split(/;\s*/).some((pair) => matches(pair, `${cookie}=${pass}`))) return undefined;
  return { status: 401, body: signInPage(query), headers: { ...SIGN_IN_HEADERS, 'www-authenticate': 'Bearer' } };
}

/** The reply to a request that may go no further. */
export function intercept(
  request: IncomingMessage,
  query: URLSearchParams,
  { host, token }: { readonly host: string; readonly token: string | undefined },
): Reply | undefined {
  const { headers, method } = request;
  if (!isOwnHost(headers.host, host)) {
    const body = 'This dashboard does not answer to that host name. Use its address, or start it with that --host.';
    return { status: 403, body };
  }
  if (method !== 'GET') return { status: 405, body: 'The dashboard is read-only.', headers: { allow: 'GET' } };
  if (headers['sec-fetch-site']?.endsWith('-site') && headers['sec-fetch-dest'] !== 'document') {
    return { status: 403, body: 'Other sites may link to the dashboard, but not load it.' };
  }
  return token === undefined ? undefined : checkToken(request, query, token);
}
