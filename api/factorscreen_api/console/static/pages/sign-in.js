import { session } from "../lib/api.js";
import { card, h, note, refresh } from "../lib/dom.js";
import { input } from "../lib/fields.js";
import { form } from "../lib/forms.js";

export default function signIn() {
  const hint = "It is kept in this browser tab only, until you sign out or close the tab.";
  const fields = [
    input("key", { label: "API key", hint, required: true }, { type: "password", autofocus: true }),
  ];
  const action = ({ key = "" }) => session.begin(key).then(refresh);
  return h(
    "div.narrow",
    card(null, h("h1", "Sign in"), form({ fields, submit: "Sign in", action })),
    note(
      "An admin can make you a key. The service names the file with the first admin key when it starts.",
    ),
  );
}
