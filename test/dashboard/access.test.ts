import { startDashboard } from '@rekindle/dashboard';
import { startGrid } from 'rekindle';
import { expect, test } from 'vitest';
import { testDashboard } from './serve.js';

const connect = () => startGrid({ nodes: 0 });
const PATHS = ['/', '/main.js', '/style.css', '/events', '/status', '/task?id=x'];
const token = 'a long; odd&token';

test('it listens on loopback, and its page may load nothing from elsewhere', async () => {
  const { url, ask } = await testDashboard({ connect });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const { statusCode, headers } = await ask('/');
  expect(statusCode).toBe(200);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|http|\*/);
});

test('foreign Host headers are refused on every path', async () => {
  const { statusOf, port } = await testDashboard({ connect });
  for (const host of [
    'example.test',
    `localhost.example.test:${port}`,
    '127.0.0.1.example.test',
    'x@localhost',
    '192.0.2.1',
  ]) {
    for (const path of PATHS) expect(await statusOf(path, { headers: { host } }), host + path).toBe(403);
  }
  for (const host of [`localhost:${port}`, 'LOCALHOST:9000', `[::1]:${port}`]) {
    expect(await statusOf('/', { headers: { host } }), host).toBe(200);
  }
});

test('only GET is served, and only the page itself', async () => {
  const { statusOf } = await testDashboard({ connect });
  for (const method of ['POST', 'PUT', 'DELETE', 'OPTIONS']) expect(await statusOf('/events', { method })).toBe(405);
  for (const path of ['/../index.js', '/%2e%2e/cli.js', '//', '/%', '/task', '/task?id=%']) {
    expect(await statusOf(path), path).toBe(404);
  }
});

test('another site may link to the page but not open its stream', async () => {
  const { statusOf } = await testDashboard({ connect });
  const from = (dest: string) => ({ headers: { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': dest } });
  expect([await statusOf('/', from('document')), await statusOf('/events', from('empty'))]).toEqual([200, 403]);
});

test('it will not start beyond loopback without a token, or with an empty one', async () => {
  for (const host of ['0.0.0.0', '::', '']) {
    await expect(startDashboard({ connect, host })).rejects.toThrow(/needs a token.*--dashboard-token/);
  }
  await expect(startDashboard({ connect, token: '' })).rejects.toThrow(/token is empty/);
});

test('with a token, every path needs it, as a bearer or as the cookie that the printed address sets', async () => {
  const { url, ask, statusOf } = await testDashboard({ connect, host: '0.0.0.0', token });
  for (const path of [...PATHS, '/?token=', '/?token=a']) expect(await statusOf(path), path).toBe(401);
  const authorization = `Bearer ${token}`;
  expect(await statusOf('/', { headers: { authorization: `${authorization}x` } })).toBe(401);
  expect(await statusOf('/', { headers: { authorization, host: '192.0.2.1:80' } })).toBe(200);
  expect(await statusOf('/', { headers: { authorization, host: 'example.test' } })).toBe(403);

  const { headers } = await ask(`/${new URL(url).search}`);
  expect(headers).toMatchObject({ location: './', 'set-cookie': [expect.stringContaining('HttpOnly')] });
  const cookie = headers['set-cookie']![0]!.split(';')[0];
  expect(await statusOf('/events', { headers: { cookie: `other=1; ${cookie}` } })).toBe(200);
  expect(await statusOf('/events', { headers: { cookie: `${cookie}0` } })).toBe(401);
});

test('signing in leads back to the task that was asked for, and nowhere else', async () => {
  const { ask, port } = await testDashboard({ connect, token });
  const destination = async (query: Record<string, string> | string[][]) =>
    (await ask(`/?${new URLSearchParams({ token })}&${new URLSearchParams(query)}`)).headers.location;
  expect(await destination({ task: 'a b&c' })).toBe('./?task=a+b%26c');
  expect(await destination([['then', '//example.test\r\n']])).toBe('./?%2F%2Fexample.test%0D%0A=');
  const form = await (await fetch(`http://127.0.0.1:${port}/?task=${encodeURIComponent('"><b>')}`)).text();
  expect(form).toContain('value="task=%22%3E%3Cb%3E"');
});

test('a port in use is named, with the fix', async () => {
  const { port } = await testDashboard({ connect });
  await expect(startDashboard({ connect, port })).rejects.toThrow(
    new RegExp(`port ${port} .*EADDRINUSE.*another --port`),
  );
});

test('the number of open pages is bounded', async () => {
  const { statusOf } = await testDashboard({ connect });
  const statuses = await Promise.all(Array.from({ length: 65 }, () => statusOf('/events')));
  expect(statuses.filter((status) => status !== 200)).toEqual([503]);
});
