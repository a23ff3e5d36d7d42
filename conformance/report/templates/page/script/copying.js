// The buttons that copy a reproducer.

import { element } from "./dom.js";

async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  } catch {
    // There is no clipboard over plain HTTP.
    button.parentNode.after(element("pre", { tabindex: 0 }, button.dataset.copy));
  }
}

export function startCopying() {
  for (const button of document.querySelectorAll("[data-copy]")) {
    button.onclick = () => copy(button);
  }
}
