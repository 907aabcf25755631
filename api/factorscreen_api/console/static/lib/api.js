// Calls to the public API, with the key of this browser tab.

const BUSY_OR_DOWN = [408, 429, 500, 502, 503, 504];

/** The service gave no answer, or none yet. The same call may well work later. */
export class Outage extends Error {}

function cutOff() {
  throw new Outage("The service does not answer. Check the connection, then try again.");
}

export const session = {
  caller: null,
  get key() {
    return sessionStorage.getItem("key");
  },
  async begin(key) {
    if (/[^ -~]/.test(key)) throw new Error("A key has only Latin letters, digits and signs.");
    this.caller = await json("GET", "/v1/caller", { key });
    sessionStorage.setItem("key", key);
  },
  // Reloading drops whatever the pages remember of this person's work.
  end() {
    sessionStorage.clear();
    location.replace(location.pathname);
  },
};

/** A template tag that keeps each value one part of the path: path`/v1/models/${name}`. */
export const path = (texts, ...values) =>
  String.raw({ raw: texts }, ...values.map(encodeURIComponent));

/** The response, or an error whose message is the problem's `detail`, with its `code`. */
export async function request(method, url, { body, query = {}, key = session.key, headers } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null));
  const isJson = body !== undefined && !(body instanceof FormData || body instanceof Blob);
  // Relative to the page, so that the service may stand behind a proxy's prefix.
  const response = await fetch(`.${url}${search.size ? `?${search}` : ""}`, {
    method,
    headers: { Authorization: `Bearer ${key}`, ...headers },
    body: isJson ? JSON.stringify(body) : body,
  }).catch(cutOff);
  if (response.ok) return response;
  if (response.status === 401 && session.key) session.end();
  const problem = await response.json().catch(() => ({}));
  const Failure = BUSY_OR_DOWN.includes(response.status) ? Outage : Error;
  const failure = new Failure(problem.detail ?? `The service answered ${response.status}.`);
  throw Object.assign(failure, { code: problem.code });
}

// The line may also be cut in the middle of an answer.
const json = async (...call) => (await request(...call)).json().catch(cutOff);

export const get = (url, query) => json("GET", url, { query });
export const post = (url, body, headers) => json("POST", url, { body, headers });
export const put = (url, body) => json("PUT", url, { body });
export const patch = (url, body) => json("PATCH", url, { body });
export const remove = (url, query) => request("DELETE", url, { query });

export function upload(url, fields, headers) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    for (const item of [value].flat()) body.append(name, item);
  }
  return post(url, body, headers);
}

/** Every item of a list, page after page. */
export async function all(url, query) {
  const items = [];
  let cursor;
  do {
    const page = await get(url, { ...query, limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** A plain link would not carry the key. */
export async function download(url, filename, query) {
  await save(await request("GET", url, { query }), filename);
}

export async function save(response, filename) {
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
