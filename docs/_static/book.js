// What every page does: keep the reader's place, set maths in the line, and enlarge figures.
{
  const all = (selector) => [...document.querySelectorAll(`article :is(${selector})`)];

  // The page has its final shape only once MathJax has typeset it.
  const settled = new Promise((resolve) => addEventListener("load", resolve))
    .then(() => window.MathJax?.startup?.promise)
    .then(() => document.fonts.ready);

  // The reader's place. A browser goes there before the maths is typeset, so go there again.

  const PLACE = `place ${location.pathname}`;
  let places = {};
  try {
    places = sessionStorage;
  } catch {
    // Storage is blocked, so links still land, and Back is left to the browser.
  }
  const landmarks = () => all("h1, h2, h3, p, pre, figure, .math-wrapper");

  function savePlace() {
    const tops = landmarks().map((each) => each.checkVisibility() && each.getBoundingClientRect().top);
    const index = tops.findLastIndex((top) => top !== false && top < innerHeight / 2);
    const folds = all("details").map((fold) => fold.open);
    places[PLACE + location.hash] = JSON.stringify({ index, top: tops[index], folds });
  }

  function findPlace() {
    const isReturn = performance.getEntriesByType("navigation")[0].type !== "navigate";
    const saved = isReturn && places[PLACE + location.hash];
    if (!saved) return document.querySelector(":target")?.scrollIntoView();
    const { index, top, folds } = JSON.parse(saved);
    all("details").forEach((fold, which) => (fold.open = folds[which]));
    const landmark = landmarks()[index];
    if (landmark) scrollBy(0, landmark.getBoundingClientRect().top - top);
  }

  let hasMoved = false;
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => (hasMoved = true), { once: true, passive: true });
  }
  settled.then(() => {
    addEventListener("pagehide", savePlace);
    if (!hasMoved) findPlace();
  });

  // On a phone the contents cover the page, so close them once the reader has chosen.
  addEventListener("click", ({ target }) => {
    if (!target.closest(":is(.toc-drawer, .sidebar-drawer) a")) return;
    for (const drawer of document.querySelectorAll(".sidebar-toggle")) drawer.checked = false;
  });

  // A line may break on either side of a formula, so tie it to the punctuation that touches it.
  function take(neighbour, pattern) {
    const found = neighbour instanceof Text && neighbour.data.match(pattern);
    if (found) neighbour.deleteData(found.index, found[0].length);
    return found ? found[0] : "";
  }

  for (const formula of all("span.math")) {
    const before = take(formula.previousSibling, /[([“‘]+$/);
    const after = take(formula.nextSibling, /^[.,;:!?)\]”’-]+/);
    if (!before && !after) continue;
    const tie = Object.assign(document.createElement("span"), { className: "tie" });
    formula.replaceWith(tie);
    tie.append(before, formula, after);
  }

  // Let the keyboard reach any box that scrolls sideways: wide code, maths and tables.
  const watcher = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const { clientWidth, scrollWidth } = target; // in Firefox, even an inline box has the second
      if (clientWidth && scrollWidth > clientWidth + 1) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  const BOXES = "pre, .table-wrapper, .math-wrapper, div.math, span.math, .cell_output .output";
  settled.then(() => all(BOXES).forEach((box) => watcher.observe(box)));

  // Each figure is a button, which shows it large enough to read its labels.
  function enlarge(image) {
    const dialog = document.createElement("dialog");
    dialog.className = "enlarged";
    dialog.ariaLabel = "Enlarged figure";
    dialog.innerHTML = '<button>Close</button><div tabindex="0"></div>';
    dialog.style.setProperty("--aspect", image.width / image.height);
    const copy = Object.assign(new Image(), { src: image.src, alt: image.alt });
    const { filter, backgroundColor } = getComputedStyle(image);
    Object.assign(copy.style, { filter, backgroundColor });
    dialog.lastChild.append(copy);
    dialog.addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => dialog.remove());
    document.body.appendChild(dialog).showModal();
  }

  // Sphinx takes Escape for its own use, which would keep a dialog or a popover open.
  function guardEscape(event) {
    const isOpen = document.querySelector("dialog[open], :popover-open");
    if (event.key === "Escape" && isOpen) event.stopPropagation();
  }
  addEventListener("keydown", guardEscape, { capture: true });

  for (const image of all("figure img, .cell_output img")) {
    if (image.closest("a")) continue;
    const button = Object.assign(document.createElement("button"), { className: "enlarge" });
    button.title = "Enlarge";
    button.addEventListener("click", () => enlarge(image));
    image.replaceWith(button);
    button.append(image);
  }
}
