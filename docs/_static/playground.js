// The page's side of the playground: the editor, the reader's saved edits, and the report.
(() => {
  const form = document.querySelector("form.playground");
  const [layers, runtime] = ["layers", "runtime"].map((name) =>
    JSON.parse(document.getElementById(`playground-${name}`).textContent),
  );
  const { layer: picker, code, target, run, stop, restore, swap } = form.elements;
  const [status, progress, output, report] = ["status", "progress", "output", "report"].map(
    (name) => form.querySelector(`.playground-${name}`),
  );
  const terms = ["rate_means", "shared_axes", "shape", "rate"].map((name) => form.elements[name]);
  const fields = [code, target, ...terms];
  const more = form.querySelector(".playground-more");
  const root = new URL(document.documentElement.dataset.content_root, location.href);
  let worker = null;
  let audited = null; // the fields as they were sent, while their report is awaited or shown

  // Edits are kept for each layer. A tab has its own, in memory and in session storage. Local
  // storage has the latest from any tab, and under a second key those that it has displaced.

  const edits = new Map();
  const written = new Set();
  const key = (name) => `${location.pathname}#${name}`;
  const asideKey = (name) => `${key(name)}/aside`;

  function read(storage, name) {
    try {
      return JSON.parse(window[storage].getItem(name));
    } catch {
      return null;
    }
  }

  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

  function saved(name) {
    if (!edits.has(name)) {
      edits.set(name, read("sessionStorage", key(name)) ?? read("localStorage", key(name)));
    }
    return edits.get(name);
  }

  // The stored versions of a layer that this tab is not showing.
  function otherVersions(name) {
    const stored = [...(read("localStorage", asideKey(name)) ?? []), read("localStorage", key(name))];
    const others = stored.filter((each) => each && !same(each, saved(name)));
    return others.filter((each, index) => others.findIndex((one) => same(one, each)) === index);
  }

  function save(name, value, aside = otherVersions(name)) {
    edits.set(name, value);
    written.add(name);
    try {
      localStorage.setItem(asideKey(name), JSON.stringify(aside));
      localStorage.setItem(key(name), JSON.stringify(value));
      sessionStorage.setItem(key(name), JSON.stringify(value));
    } catch {
      status.textContent = "This browser will not store your edits. Copy them before you leave.";
    }
    offerVersions();
  }

  function offerVersions() {
    swap.hidden = otherVersions(picker.value).length === 0;
  }

  // What was written in this tab stays stored, even if another tab opened it and wrote over it.
  function keepOwnVersion({ key: changed }) {
    for (const name of written) {
      const aside = read("localStorage", asideKey(name)) ?? [];
      const stored = [...aside, read("localStorage", key(name))];
      if (changed === key(name) && saved(name) && !stored.some((each) => same(each, saved(name)))) {
        localStorage.setItem(asideKey(name), JSON.stringify([...aside, saved(name)]));
      }
    }
    offerVersions();
  }

  const typed = () => Object.fromEntries(fields.map((field) => [field.name, field.value]));

  function pick(name) {
    if (!stop.disabled) halt("");
    picker.value = Object.hasOwn(layers, name) ? name : picker.options[0].value;
    const layer = layers[picker.value];
    const values = saved(picker.value) ?? layer;
    for (const field of fields) field.value = values[field.name] ?? "";
    for (const field of terms) field.disabled = layer.exercise !== "";
    more.open = [...more.querySelectorAll("input")].some((field) => field.value);
    offerVersions();
    for (const note of document.querySelectorAll(".playground-note")) {
      note.hidden = note.id !== `about-${picker.value}`;
    }
    clear("");
  }

  // The report. Whatever comes from Python is put on the page as text, never as markup.

  function add(parent, tag, text = "") {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    return element;
  }

  function clear(message) {
    status.textContent = message;
    status.dataset.verdict = "";
    audited = null;
    report.classList.remove("playground-stale");
    output.replaceChildren();
    report.replaceChildren();
  }

  function showFinding(finding) {
    const details = add(report, "details");
    details.open = finding.severity !== "note";
    add(details, "summary", `${finding.severity.toUpperCase()}: ${finding.title}`);
    const rows = add(details, "dl");
    for (const name of ["Seen", "Expected", "Cause", "Fix"]) {
      add(rows, "dt", name);
      add(rows, "dd", finding[name.toLowerCase()]);
    }
    add(rows, "dt", "Read");
    add(add(rows, "dd"), "a", finding.section).href = root + finding.link;
  }

  function showChoices(names) {
    const row = add(report, "div");
    row.className = "playground-row";
    for (const name of names) {
      const button = add(row, "button", `Audit ${name}`);
      button.type = "button";
      button.addEventListener("click", () => {
        target.value = name;
        more.open = true;
        save(picker.value, typed());
        run.focus();
        form.requestSubmit();
      });
    }
  }

  function showResult(result) {
    const { name, headline, error, opening, convention, wrapper, coverage, choices } = result;
    const text = name ? `${name}: ${headline}` : headline;
    if (result.spoilt) halt(text);
    else finish(text);
    status.dataset.verdict = result.verdict;
    const { exercise } = layers[picker.value];
    if (exercise && result.verdict === "pass") {
      window.bookProgress.update(exercise, (record) => (record.ticked = true));
    }
    if (error) add(report, "pre", error);
    if (choices?.length) showChoices(choices);
    if (opening) {
      const rows = add(report, "dl");
      for (const [label, words] of opening) {
        add(rows, "dt", label);
        add(rows, "dd", words);
      }
    }
    if (convention) add(report, "p", convention);
    result.findings?.forEach(showFinding);
    if (wrapper) add(report, "pre", wrapper);
    if (coverage) add(report, "p", coverage);
    markIfStale();
    if (status.getBoundingClientRect().top > innerHeight / 2) status.scrollIntoView({ block: "center" });
  }

  // The findings stay, to work from, but the verdict is not about the code in the editor.
  function markIfStale() {
    if (!audited || run.disabled || same(audited, typed())) return;
    status.textContent = "Changed since this report. Audit again.";
    status.dataset.verdict = "";
    report.classList.add("playground-stale");
  }

  // Running and stopping

  function setBusy(busy) {
    const [from, to] = busy ? [run, stop] : [stop, run];
    to.disabled = false;
    if (document.activeElement === from) to.focus();
    from.disabled = true;
  }

  function finish(message) {
    setBusy(false);
    progress.hidden = true;
    status.textContent = message;
  }

  function halt(message) {
    worker.onmessage = worker.onerror = null;
    worker.terminate();
    worker = null;
    finish(message);
  }

  function crash(reason) {
    halt("Python stopped. Your code is still here, and the next audit starts afresh.");
    add(report, "pre", reason);
  }

  function receive({ data }) {
    if (data.progress >= 1) status.textContent = "Starting Python…";
    if (data.progress) progress.value = data.progress;
    if (data.output) output.append(data.output);
    if (data.running) {
      status.textContent = "Auditing…";
      progress.removeAttribute("value");
    }
    if (data.result) showResult(data.result);
    if ("crash" in data) crash(data.crash);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (run.disabled) return;
    if (location.protocol === "file:") {
      clear("Python cannot load from a file. Run “python -m http.server” in the site’s folder.");
      return;
    }
    clear(worker ? "Auditing…" : "Downloading Python and NumPy…");
    if (!worker) {
      worker = new Worker(new URL(runtime.worker, root), { type: "module" });
      worker.onmessage = receive;
      worker.onerror = (error) => crash(error.message ?? "Could not download Python.");
      progress.value = 0;
    }
    progress.hidden = false;
    setBusy(true);
    audited = typed();
    worker.postMessage({
      runtime: { ...runtime, folder: root + runtime.folder },
      request: { ...typed(), exercise: layers[picker.value].exercise },
    });
  });

  stop.addEventListener("click", () => halt("Stopped. Your code is still here."));

  restore.addEventListener("click", () => {
    const original = layers[picker.value];
    if (code.value !== original.code && !confirm("Discard your edits to this layer?")) return;
    save(picker.value, null);
    pick(picker.value);
  });

  swap.addEventListener("click", () => {
    const [next, ...rest] = otherVersions(picker.value);
    if (next) save(picker.value, next, [...rest, saved(picker.value)].filter(Boolean));
    pick(picker.value);
  });

  // The editor. Tab indents only after a key or a click in it, so passing through is never a trap.

  let editing = false;
  const insert = (text) => document.execCommand("insertText", false, text); // can be undone

  code.addEventListener("pointerdown", () => (editing = true));
  code.addEventListener("blur", () => (editing = false));
  code.addEventListener("keydown", (event) => {
    const line = code.value.slice(0, code.selectionStart).split("\n").pop();
    const selected = code.selectionStart !== code.selectionEnd;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      form.requestSubmit();
    } else if (event.key === "Enter" && !event.isComposing) {
      insert(`\n${line.match(/^[ \t]*/)[0]}${line.trimEnd().endsWith(":") ? "    " : ""}`);
      editing = true;
    } else if (event.key === "Tab" && editing && !event.shiftKey && !selected) {
      insert("    ");
    } else {
      editing = event.key !== "Escape";
      return;
    }
    event.preventDefault();
  });

  for (const field of fields) {
    field.addEventListener("input", () => {
      markIfStale();
      save(picker.value, typed());
    });
  }
  window.addEventListener("storage", keepOwnVersion);
  picker.addEventListener("change", () => {
    history.replaceState(null, "", `#${picker.value}`);
    pick(picker.value);
  });
  window.addEventListener("hashchange", () => {
    if (Object.hasOwn(layers, location.hash.slice(1))) pick(location.hash.slice(1));
  });
  pick(location.hash.slice(1));
  form.querySelector(".playground-size").textContent =
    `The first audit downloads about ${Math.ceil(runtime.bytes / 1e6)} MB from this site.`;
  form.hidden = false;
})();
