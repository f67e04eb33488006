// Retakes the README's picture from the built program: npm run build && npx jiti scripts/take-picture.ts
import { launchChromium, startServe } from "../test/support/browser.js";

const PICTURE = "docs/images/playground.png";
const MOST_BYTES = 300_000;

const browser = await launchChromium();
const server = await startServe();
try {
  const page = await browser.newPage({ viewport: { width: 1360, height: 852 }, deviceScaleFactor: 1.25 });
  await page.goto(server.url);
  await page.getByText("than JSON Schema").waitFor();
  const { length } = await page.screenshot({ path: PICTURE });
  if (length > MOST_BYTES) throw new Error(`${PICTURE} has ${length} bytes. Keep it under ${MOST_BYTES}.`);
  console.log(`Wrote ${PICTURE}, ${length} bytes`);
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
