// Tables. Columns are {heading: item => content}; a heading that starts with # holds numbers.
import { get } from "./api.js";
import { button, fill, h, note, stacked } from "./dom.js";
import { interval, NONE, percent } from "./format.js";

const PAGE = 25;
const LONG_WORD = /\S{24}/;

/** A cell with an estimate over its interval. */
export const rate = (value, format = percent) =>
  value ? stacked(format(value.estimate), interval(value, format)) : NONE;

/** Long lists are shown a part at a time. */
export function table(columns, items, empty = "None.", size = PAGE) {
  const pageAt = (start) => ({
    items: items.slice(start, start + size),
    next: start + size < items.length ? start + size : null,
  });
  return growing(columns, pageAt(0), pageAt, empty);
}

/** Gives the function that fetches a list of the API from a cursor on. */
export function pagesOf(url, query) {
  return async function pageAt(cursor) {
    const page = await get(url, { ...query, limit: PAGE, cursor });
    // A filter may empty a page that is not the last.
    return page.next && !page.items.length ? pageAt(page.next) : page;
  };
}

/** Hands `add` the items of the `first` page, and gives the button that fetches more. */
export function showMore(first, pageAt, add) {
  const place = h("div.more");
  const show = ({ items, next }) => {
    add(items);
    fill(place, next && button("Show more", async () => show(await pageAt(next))));
  };
  show(first);
  return place;
}

/** A list of the API, fetched a page at a time. `gather` makes the rows of the items so far. */
export async function pagedTable(columns, url, empty, { query, gather } = {}) {
  const pageAt = pagesOf(url, query);
  return growing(columns, await pageAt(), pageAt, empty, gather);
}

function growing(columns, first, pageAt, empty, gather) {
  if (!first.items.length) return note(empty);
  const cell = (tag, name) => (name.startsWith("#") ? `${tag}.number` : tag);
  const entries = Object.entries(columns);
  const heads = entries.map(([name]) =>
    h(cell("th", name), { scope: "col" }, name.replace(/^#/, "")),
  );
  const line = (item) =>
    h(
      "tr",
      entries.map(([name, value]) => {
        const own = h(cell("td", name), value(item));
        own.dataset.heading = name.replace(/^#/, "");
        own.classList.toggle("long", LONG_WORD.test(own.textContent));
        return own;
      }),
    );
  const [body, known] = [h("tbody"), []];
  const more = showMore(first, pageAt, (items) => {
    if (!gather) return body.append(...items.map(line));
    known.push(...items);
    fill(body, gather(known).map(line));
  });
  return [h("div.scroll", h("table", h("thead", h("tr", heads)), body)), more];
}
