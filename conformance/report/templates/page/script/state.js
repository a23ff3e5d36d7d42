// The URL is the page's only state, so that Back, Forward, a reload and a shared link all agree.

const views = [];

export const parameters = () => new URLSearchParams(location.search);

export const parameter = (name) => parameters().get(name) ?? "";

// `draw` is called now, and whenever one of the named parameters has changed.
export function watch(names, draw) {
  views.push({ names, draw, drawnFor: null });
  redraw();
}

function redraw() {
  for (const view of views) {
    const values = JSON.stringify(view.names.map(parameter));
    if (values !== view.drawnFor) {
      view.drawnFor = values;
      view.draw();
    }
  }
}

// An empty value takes its parameter out.
export function change(values, { section, replace = false } = {}) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(values)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  if (section) url.hash = section;
  if (url.href === location.href) return;
  if (replace) history.replaceState(null, "", url);
  else history.pushState(null, "", url);
  redraw();
}

addEventListener("popstate", redraw);
