import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

function findChromium(): string {
  const { CHROMIUM_BIN, PATH = '' } = process.env;
  const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
    PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const found = (CHROMIUM_BIN ? [CHROMIUM_BIN] : onPath).find((path) => existsSync(path));
  if (found) return found;
  throw new Error('The dashboard tests need Chromium. Run "sudo apt-get install chromium", or set CHROMIUM_BIN.');
}

/** One browser for the file. A page fails its test if it throws, breaks its security policy or asks another host. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
  });
  afterAll(() => browser?.close());

  return async function openPage(url: string, options: BrowserContextOptions = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && faults.push(line.text()));
    page.on('request', (request) => new URL(request.url()).host !== new URL(url).host && faults.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}
