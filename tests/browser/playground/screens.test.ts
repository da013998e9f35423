// Small screens, and the keyboard.

import { expect, test } from "vitest";

import { openPlayground, PHONE, type Playground, snapshotOf, textOf, toy } from "./playground";

/** Each line has a remark on an implicit conversion. */
const CONVERTING = `#version 330
in vec4 x; out vec4 colour;
void main() {
  colour = x * 2;
  colour += x * 3;
  colour += x * 4;
}`;

const screens = ({ page }: Playground) => page.getByRole("tablist", { name: "Screen" });

test("on a phone, an action goes to the screen of its result, and an old output says why it is old", async () => {
  const app = await openPlayground(snapshotOf(CONVERTING, {}, { step: 0 }), { viewport: PHONE });
  const current = textOf(screens(app).getByRole("tab", { selected: true }));
  const goTo = (name: string) => screens(app).getByRole("tab", { name }).click();

  await goTo("Passes");
  await app.pane("Details").getByRole("button", { name: /^5:/ }).first().click();
  await current.toBe("Source");
  await app.source.locator(".sl-selected").first().waitFor();

  await app.append(" oops");
  await textOf(app.problems).toContain("error");
  await goTo("Output");
  await textOf(app.page.getByRole("alert")).toMatch(/The source has an error\. This is the last good result/);
  await app.button("Show").click();
  await current.toBe("Source");
  await expect.poll(() => app.source.evaluate((editor) => editor.matches(":focus"))).toBe(true);

  await goTo("Output");
  await app.example("Find the NaN");
  await current.toBe("Source");
});

test("remarks are one tab stop, and the focus outlasts a button that disables or removes itself", async () => {
  const app = await openPlayground(snapshotOf(CONVERTING, { passes: "promote-variables" }, { step: 0 }));
  const { keyboard } = app.page;
  const focused = app.page.locator(":focus");
  const places = app.pane("Details").locator(".sl-messages button");
  await expect.poll(() => places.count()).toBeGreaterThanOrEqual(3);
  await places.first().press("End");
  await textOf(focused).toBe(await places.last().innerText());
  await keyboard.press("Home");
  await keyboard.press("Tab");
  expect(await places.and(focused).count()).toBe(0);

  await app.button("Next pass").press("Enter");
  await app.button("Previous pass").press("Enter");
  await expect.poll(() => app.button("Previous pass").isDisabled()).toBe(true);
  await textOf(focused).toBe("Previous pass");
  await app.button("Show the final result").press("Enter");
  await expect.poll(() => focused.getAttribute("aria-label")).toBe("Step shown");

  await app.button("Edit passes").click();
  await app.button("Remove promote-variables").press("Enter");
  await expect.poll(() => app.pane("Passes").locator(":focus").count()).toBe(1);
});

/** The controls and labels that stick out of their pane or are too narrow for their text. */
function cutOff({ page }: Playground): Promise<string[]> {
  return page.evaluate(() =>
    [...document.querySelectorAll(":is(.pg-header, .pg-pane) :is(a, button, select, h2, .pg-status, .sl-step-name)")]
      .filter((element) => {
        const [own, frame] = [element, element.closest(".pg-header, .pg-pane")].map((each) =>
          each?.getBoundingClientRect(),
        );
        if (!own?.width || !frame || element.matches(".sl-unseen")) return false;
        return (
          own.left < frame.left - 1 || own.right > frame.right + 1 || element.scrollWidth > element.clientWidth + 1
        );
      })
      .map((element) => element.ariaLabel ?? element.textContent),
  );
}

test("nothing is cut off at 1024 pixels", async () => {
  const source = `uniform float gain;\n${toy("colour = gain * iTime * texture(iChannel0, pixel);")}`;
  const app = await openPlayground(snapshotOf(source, {}, { step: "promote-variables" }), {
    viewport: { width: 1024, height: 768 },
  });
  await textOf(app.output).toContain("gain");
  expect(await cutOff(app)).toEqual([]);
  await app.example("Includes, defines and a prelude");
  await app.preset("fast");
  await app.button("Edit passes").click();
  for (const tab of ["Changes", "IR", "Graph", "Picture of a value", "Options"]) {
    await app.tab(tab);
    expect([tab, await cutOff(app)]).toEqual([tab, []]);
  }
});
