/** Without a secure context there is none, and in a sandboxed frame asking throws. The site then works only online. */
function workers(): ServiceWorkerContainer | undefined {
  try {
    return import.meta.env.PROD ? navigator.serviceWorker : undefined;
  } catch {
    return undefined;
  }
}

/** Calls `onUpdate` when a new release has replaced the one that this page came from. */
export function watchForRelease(onUpdate: () => void): void {
  let isControlled = Boolean(workers()?.controller);
  workers()?.addEventListener("controllerchange", () => {
    if (isControlled) onUpdate();
    isControlled = true;
  });
}

/** Has the service worker keep the site for use without a network, unless storage is blocked. */
export function keepOffline(): void {
  workers()
    ?.register("./service-worker.js")
    .catch(() => undefined);
}
