// The page's address holds all that the reader has chosen, and each view is drawn from it alone.
// So a reload, Back and a shared link all show the same numbers under the same menus.
"use strict";

const address = {
  choices: new URLSearchParams(location.search),
  views: [],

  get(name) {
    return this.choices.get(name);
  },

  // The names that start with the prefix, less the prefix, with their values. The latest is last.
  under(prefix) {
    const own = [...this.choices].filter(([name]) => name.startsWith(prefix));
    return own.map(([name, value]) => [name.slice(prefix.length), value]);
  },

  // A value of null takes its name out.
  change(changes, section, method = "replaceState") {
    for (const [name, value] of Object.entries(changes)) {
      this.choices.delete(name);
      if (value !== null) this.choices.append(name, value);
    }
    const url = new URL(location.href);
    [url.search, url.hash] = [this.choices, section];
    try {
      history[method](null, "", url);
    } catch (error) {
      // A sandboxed frame, such as a notebook's, has no address to change. The views still work.
      if (error.name !== "SecurityError") throw error;
    }
  },

  follow(draw) {
    this.views.push(draw);
    draw();
  },
};

addEventListener("popstate", () => {
  const found = new URLSearchParams(location.search);
  if (String(found) === String(address.choices)) return;
  address.choices = found;
  for (const draw of address.views) draw();
});
