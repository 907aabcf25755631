// The pieces that pages are built from. A string always becomes a text node, never markup.

// A tone always has a sign as well as its colour.
export const SIGNS = { good: "✓", bad: "✕", unsure: "↻", faulty: "!" };

const present = (content) => [content].flat(Infinity).filter((item) => item || item === 0);

/** h("p.note", {properties}, ...children). Properties are optional; false and null are left out. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  if (content[0]?.constructor === Object) Object.assign(element, content.shift());
  element.append(...present(content));
  return element;
}

export const fill = (element, content) => element.replaceChildren(...present(content));
export const go = (address) => void (location.hash = address);
export const refresh = () => void dispatchEvent(new Event("refresh"));

export const link = (address, text, properties) =>
  h("a", { href: `#${address}`, ...properties }, text);
export const linkButton = (address, text, kind = "") =>
  link(address, text, { className: `button ${kind}` });

export const note = (...content) => h("p.note", content);
export const notice = (...content) => h("p.notice", content);
export const refusal = (error) => h("p.refusal", { role: "alert" }, withCode(error.message));
export const warnings = (texts) => texts.map((text) => notice(h("b", "Note. "), withCode(text)));
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const grid = (...cards) => h("div.grid", cards);
export const row = (...content) => h("div.row", content);

/** A table cell with a quieter second line. */
export const stacked = (first, second) => [h("div", first), second && h("div.note", second)];

/** The API's texts mark the names of fields with backticks. */
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? h("code", part) : part));

export function heading(title, subtitle, ...actions) {
  document.title = `${title} · factorscreen`;
  return h("header.heading", h("div", h("h1", title), subtitle && note(subtitle)), row(actions));
}

/** Links to sibling pages, as {name: address}. */
export function tabs(label, addresses, current) {
  const tab = ([name, address]) =>
    link(address, name, { ariaCurrent: name === current ? "page" : null });
  return h("nav.tabs", { ariaLabel: label }, Object.entries(addresses).map(tab));
}

/** Content that is folded away until it is wanted. */
export const folded = (title, content) => h("details.editor", h("summary", title), content);

export const secret = (name, value) =>
  notice(`Copy the ${name} now. It is shown this once: `, h("code.secret", value));

/** The answer that a page leads with. */
export const verdict = (tone, title, ...content) =>
  h(
    `section.verdict.${tone}`,
    h("span.sign", { ariaHidden: "true" }, SIGNS[tone] ?? "?"),
    h("div", h("h2", title), h("p", content)),
  );

/** Names with their values. Those without a value are left out. */
export function facts(entries) {
  const known = Object.entries(entries).filter(([, value]) => present(value).length);
  return h(
    "dl.facts",
    known.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

/** Headline figures, each [name, value, remark]. */
export function tiles(...entries) {
  const tile = ([name, value, remark]) =>
    h("div.card", h("dt", name), h("dd.figure", value), remark && h("dd.note", remark));
  return h("dl.tiles", entries.filter(Boolean).map(tile));
}

/** Runs `action` unless `control` is busy with it, and hands any refusal to `complain`. */
export async function attempt(control, action, complain) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true"; // unlike `disabled`, this keeps the keyboard's focus
  try {
    await action();
  } catch (error) {
    complain(error);
  }
  control.ariaDisabled = null;
}

export function button(text, action, kind = "") {
  const complain = (error) => ask("That did not work", refusal(error));
  const onclick = () => attempt(control, action, complain);
  const control = h("button", { type: "button", className: kind, onclick }, text);
  return control;
}

/** A modal question. Resolves to true if the answer is `yes`; with no `yes`, it only informs. */
export function ask(title, content, yes, kind = "danger") {
  const answer = (text, value, className) =>
    h("button", { className, onclick: () => dialog.close(value) }, text);
  const dialog = h(
    "dialog",
    { ariaLabel: title },
    h("h2", title),
    h("div", content),
    row(answer(yes ? "Cancel" : "Close", "", ""), yes && answer(yes, "yes", `primary ${kind}`)),
  );
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** A button for what cannot be undone. It asks first. */
export function dangerButton(text, question, consequence, action) {
  return button(text, async () => (await ask(question, consequence, text)) && action(), "danger");
}
