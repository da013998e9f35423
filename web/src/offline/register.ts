/**
 * Has the service worker keep the site for use without a network. `onUpdate` is called when a new release has
 * replaced the one that this page came from.
 */
export function keepOffline(onUpdate: () => void): void {
  if (!import.meta.env.PROD) return;
  // Without a secure context, or with storage blocked, the site works all the same, but only online.
  register(onUpdate).catch(() => undefined);
}

async function register(onUpdate: () => void): Promise<void> {
  const { serviceWorker } = navigator;
  let isControlled = serviceWorker.controller !== null;
  serviceWorker.addEventListener("controllerchange", () => {
    if (isControlled) onUpdate();
    isControlled = true;
  });
  await serviceWorker.register("./service-worker.js");
}
