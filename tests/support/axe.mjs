// Runs axe in a page.
import assert from "node:assert/strict";
import axe from "axe-core";

/** Fails on any violation of any of axe's default rules, best practices included, in the light or the dark theme. */
export async function assertAccessible(page, where) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const violations = await page.evaluate(async (colorScheme) => {
      // Only colours differ between the themes.
      const only = colorScheme === "dark" ? { runOnly: ["color-contrast", "link-in-text-block"] } : {};
      const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false, ...only });
      return violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      );
    }, colorScheme);
    assert.deepEqual(violations, [], `${where}, ${colorScheme}`);
  }
}
