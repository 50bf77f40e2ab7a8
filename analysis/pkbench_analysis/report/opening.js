// Opens a folded table that a link leads to, and a figure at a size that a phone can read.
"use strict";
(() => {
  const dialog = document.getElementById("enlarged");

  function unfold() {
    const target = document.getElementById(location.hash.slice(1));
    if (target?.tagName === "DETAILS") target.open = true;
  }

  for (const button of document.querySelectorAll("figure button")) {
    button.addEventListener("click", () => {
      const image = button.querySelector("img").cloneNode();
      dialog.querySelector("div").replaceChildren(image);
      dialog.showModal();
    });
  }
  addEventListener("hashchange", unfold);
  unfold();
})();
