// Opens a report from disk in the Chromium that is on the PATH.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export function addressOf(file, path = "") {
  return `${pathToFileURL(file)}#/${path}`;
}

/** Waits until the page that the address names is there, with its lists and drawings laid out. */
export async function shown(page) {
  await page.waitForFunction(() => history.state && !document.querySelector('[aria-busy="true"], .viewport:not([style])'));
}
