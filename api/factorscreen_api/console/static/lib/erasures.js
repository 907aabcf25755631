// A person may be erased from another desk while their result is on show here.
import { Outage } from "./api.js";

const INTERVAL = 30_000;

/** Calls `check` now and then, and on coming back to the window, until `node` leaves the page. */
export function keepChecking(node, check) {
  function run() {
    if (!node.isConnected) {
      clearInterval(timer);
      removeEventListener("focus", run);
    } else if (!document.hidden) {
      check().catch((error) => error instanceof Outage || reportError(error));
    }
  }
  const timer = setInterval(run, INTERVAL);
  addEventListener("focus", run);
  return node;
}
