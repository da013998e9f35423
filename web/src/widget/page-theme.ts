// Whether the page around a widget is dark.

import { useEffect, useState } from "preact/hooks";

/** The elements that a widget is drawn over, innermost first, across shadow roots. */
function ancestorsOf(element: Element): Element[] {
  const parent = element.assignedSlot ?? element.parentElement ?? (element.getRootNode() as Partial<ShadowRoot>).host;
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

/** Paints colours over each other, since a canvas reads every notation. Both results are from 0 to 1. */
function paint(colours: string[]): { lightness: number; opacity: number } {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!context) return { lightness: 0, opacity: 0 };
  for (const colour of colours) {
    context.fillStyle = colour;
    context.fillRect(0, 0, 1, 1);
  }
  const [red = 0, green = 0, blue = 0, alpha = 0] = context.getImageData(0, 0, 1, 1).data;
  return { lightness: (0.299 * red + 0.587 * green + 0.114 * blue) / 255, opacity: alpha / 255 };
}

/** The scheme that the page names, or else that of its background, or else the opposite of its text. */
function schemeAround(host: Element): "light" | "dark" | "inherit" {
  const { colorScheme, color } = getComputedStyle(host);
  const named = colorScheme.match(/light|dark/g) ?? [];
  if (named.length === 1) return "inherit";

  const layers = ancestorsOf(host).map((element) => getComputedStyle(element));
  const imageAt = layers.findIndex(({ backgroundImage }) => backgroundImage !== "none");
  const inSight = imageAt < 0 ? layers : layers.slice(0, imageAt);
  const background = paint(inSight.map(({ backgroundColor }) => backgroundColor).reverse());
  if (background.opacity > 0.5) return background.lightness < 0.5 ? "dark" : "light";
  if (named.length > 1 && imageAt < 0) return "inherit";
  // Without a background the page is most likely white, unless its text could not be read on that.
  return paint([color]).lightness > (imageAt < 0 ? 0.75 : 0.5) ? "dark" : "light";
}

/** A theme may arrive with a style sheet, and is not final until its animation ends. */
const THEME_EVENTS = ["transitionend", "transitioncancel", "animationend", "load"];

export function usePageScheme(host: Element): string {
  const [scheme, setScheme] = useState(() => schemeAround(host));
  useEffect(() => {
    const stop = new AbortController();
    const lookAgain = (): void => setScheme(schemeAround(host));
    const switches = new MutationObserver(lookAgain);
    for (const element of ancestorsOf(host)) switches.observe(element, { attributes: true });
    switches.observe(document.head, { attributes: true, childList: true, subtree: true });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", lookAgain, { signal: stop.signal });
    for (const type of THEME_EVENTS) document.addEventListener(type, lookAgain, { capture: true, signal: stop.signal });
    lookAgain();
    return () => {
      stop.abort();
      switches.disconnect();
    };
  }, []);
  return scheme;
}
