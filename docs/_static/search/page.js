// The search page: results as the reader types, each with the lines that match best.
/* global ranking */
{
  const { search, stem, stemsOf, importance, mathml, sum, isStop, FORMULA, WORD } = ranking;
  const PAGE = 10; // results
  const EXCERPT = 36; // words
  const LEAD = 8; // words before a match, when an excerpt starts within a sentence
  const [form, status, list, more] = ["form", "status", "results", "more"].map((name) =>
    document.getElementById(`search-${name}`),
  );
  const box = form.elements.q;

  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  /** Text as nodes, with its formulas typeset and the words of the query marked. */
  function marked(text, asked) {
    const pieces = text.split(new RegExp(`(${FORMULA.source}|${WORD.source})`, "u"));
    return pieces.map((piece) => {
      if (piece.match(FORMULA))
        return document.createRange().createContextualFragment(mathml(piece));
      return asked.has(stem(piece)) && !isStop(stem(piece)) ? element("mark", "", piece) : piece;
    });
  }

  /** The best paragraph, from its best sentence on. Code is shown only if no paragraph matches. */
  function excerpt({ prose, code }, asked) {
    const value = (text) =>
      sum([...new Set(stemsOf(text))].filter((word) => asked.has(word)).map(importance));
    const best = (values) => Math.max(0, values.indexOf(Math.max(...values)));
    if (!prose.some(value) && code.some(value))
      return element("code", "", ...marked(code[best(code.map(value))], asked));

    const fullness = (text) => Math.min(1, text.split(" ").length / LEAD); // a bare label tells little
    const paragraph = prose[best(prose.map((text) => value(text) * fullness(text)))] ?? "";
    const sentences = paragraph.split(/(?<=[.?!]) (?=\p{Lu})/u);
    const skipped = paragraph.split(" ").length > EXCERPT ? best(sentences.map(value)) : 0;
    const words = sentences.slice(skipped).join(" ").split(" ");
    const first = words.findIndex(value);
    const start = first > EXCERPT - LEAD ? first - LEAD : 0;
    const text = `${start ? "… " : ""}${words.slice(start, start + EXCERPT).join(" ")}`;
    return element("span", "", ...marked(/(^|[.?!])$/.test(text) ? text : `${text} …`, asked));
  }

  function result(passage, asked) {
    const link = Object.assign(element("a", passage.kind, ...marked(passage.title, asked)), {
      href: passage.address,
    });
    const trail = element("p", "trail", ...marked(passage.trail.join(" › "), new Set()));
    return element("li", "", trail, link, element("p", "excerpt", excerpt(passage, asked)));
  }

  function summary(query, count, absent) {
    if (!count) return `Nothing matches “${query}”. Try another word for it.`;
    const note = absent.length ? ` The book does not use “${absent.join("” or “")}”.` : "";
    return `${count === 1 ? "One result" : `${count} results, the best first`}.${note}`;
  }

  /** The query and the length of the list are kept in the history, so that Back finds them. */
  function show(length = PAGE) {
    const query = box.value.trim();
    const { found, asked, absent } = search(query);
    list.replaceChildren(...found.slice(0, length).map((passage) => result(passage, asked)));
    more.hidden = found.length <= length;
    status.textContent = query && summary(query, found.length, absent);
    history.replaceState({ length }, "", `?${new URLSearchParams({ q: query })}`);
  }

  let pause;
  box.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(show, 150);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    clearTimeout(pause);
    show();
    list.querySelector("a")?.focus(); // which also puts a phone's keyboard away
  });
  more.addEventListener("click", () => {
    const length = list.children.length;
    show(length + PAGE);
    list.children[length].querySelector("a").focus();
  });
  addEventListener("keydown", (event) => {
    const stops = [box, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !stops.includes(event.target)) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  });

  box.value = new URLSearchParams(location.search).get("q")?.slice(0, box.maxLength) ?? "";
  show(history.state?.length);
  if (!box.value) box.focus();
}
