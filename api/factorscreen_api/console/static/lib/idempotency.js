// A submission that got no answer may have arrived all the same, so its repeat must not count twice.
import { Outage } from "./api.js";

// `crypto.randomUUID` is absent on plain http.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const describeFile = (_, value) =>
  value instanceof File ? [value.name, value.size, value.lastModified] : value;

/**
 * Gives `submit(values, send)`, which calls `send(headers)` with an Idempotency-Key.
 * The key stays the same until the service has answered, or `values` change.
 */
export function submitter() {
  let pending = null;
  return async (values, send) => {
    const content = JSON.stringify(values, describeFile);
    if (pending?.content !== content) pending = { content, key: newKey() };
    try {
      await send({ "Idempotency-Key": pending.key });
      pending = null;
    } catch (error) {
      if (!(error instanceof Outage)) pending = null;
      throw error;
    }
  };
}
