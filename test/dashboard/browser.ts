import { findChromium } from '@rekindle/tooling';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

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

/** Waits for the text of all that match, joined with bars. */
export function textOf(page: Page, selector: string) {
  return expect.poll(async () => (await page.locator(selector).allTextContents()).join(' | ').replace(/\s+/g, ' '));
}
