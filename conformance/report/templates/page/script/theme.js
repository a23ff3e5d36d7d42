// Light or dark: the system's choice, until the reader makes one. It runs before the page is drawn.

const KEY = "reduce-window-conformance theme";
const { style } = document.documentElement;

// A page that is served in a sandbox has no storage, and then the choice lasts until a reload.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

style.colorScheme = withStorage((storage) => storage.getItem(KEY)) ?? "";

document.addEventListener("click", ({ target }) => {
  if (target.id !== "theme") return;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || preferred) === "dark" ? "light" : "dark";
  withStorage((storage) => storage.setItem(KEY, style.colorScheme));
});
