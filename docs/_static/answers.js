// The answer boxes: show each part's verdict, swap in versions that the package has prepared, and
// keep the reader's attempt at each version.
(() => {
  const { gap } = JSON.parse(document.getElementById("answer-rules").textContent);
  const progress = window.bookProgress;
  const UNSAVED = "This browser will not store your work. It lasts until you leave the page.";

  const boxesOf = (part) => [...part.querySelectorAll("input")];
  const labelOf = (part) => part.querySelector("legend, label").textContent;
  const blank = (part) => ({
    label: labelOf(part),
    typed: boxesOf(part).map(() => ""),
    outcome: "",
  });
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

  // A screen reader repeats a message whenever it is set.
  function setText(node, text) {
    if (node.textContent !== text) node.textContent = text;
  }

  function showVerdict(part, { outcome = "", message = "" }) {
    part.dataset.outcome = outcome;
    for (const input of boxesOf(part)) {
      input.setAttribute("aria-invalid", outcome === "wrong" || outcome === "unread");
    }
    setText(part.querySelector(".answer-feedback"), message); // it may quote what was typed
  }

  // A part with a box for each value is read as if each had been typed after its name.
  function typedIn(part) {
    const inputs = boxesOf(part);
    if (inputs.length === 1 || inputs.every(({ value }) => !value.trim())) return inputs[0].value;
    return inputs.map(({ dataset, value }) => `${dataset.name}: ${value}`).join("; ");
  }

  async function typeset(blocks) {
    await window.MathJax?.startup?.promise;
    await window.MathJax?.typesetPromise?.(blocks); // if it is still loading, it starts by itself
  }

  function plainText(html) {
    const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
    return content.textContent.replace(/\\[()[\]]/g, "").replace(/\s+/g, " ").trim();
  }

  // Each version has its texts, its rules, and what an attempt knows it by: its question and key.
  function versionsIn(form) {
    const { fields, versions, shared } = JSON.parse(form.querySelector("script").textContent);
    return versions.map(({ seed, texts, parts }) => {
      const html = texts.map(([outline, numbers]) => {
        let used = 0;
        return shared[outline].replaceAll(gap, () => numbers[used++]);
      });
      const rules = parts.map((part) =>
        Object.fromEntries(fields.map((name, field) => [name, shared[part[field]]])),
      );
      const values = rules.map(({ key }) => key.map(([value]) => Number(value.toPrecision(6))));
      return { seed, html, rules, question: plainText(html[0]), key: values.join(";") };
    });
  }

  const numbersIn = (question) => question.match(/[-−]?\d+(\.\d+)?/g)?.join(" ");

  // The version that an attempt was made at, if this edition has it. Its place and seed may have
  // changed. So may its words, provided that its numbers and its key leave no doubt.
  function versionOf({ question, key }, versions) {
    const withKey = versions.filter((version) => version.key === key);
    const numbers = numbersIn(question);
    const alike = withKey.filter((version) => numbers && numbersIn(version.question) === numbers);
    const same = withKey.find((version) => version.question === question);
    return same ?? (alike.length === 1 ? alike[0] : undefined);
  }

  function describe({ question, parts }) {
    const marks = { right: " (right)", wrong: " (wrong)" };
    const item = element("li", question);
    for (const { label, typed, outcome } of parts) {
      const mark = Object.hasOwn(marks, outcome) ? marks[outcome] : "";
      item.append(element("p", `${label}: ${typed.join("; ")}${mark}`));
    }
    return item;
  }

  function setUp(form) {
    const number = form.dataset.exercise;
    const section = form.closest(".exercise");
    const parts = [...form.querySelectorAll(".answer-part")];
    const blocks = ["prompt", "hint", "solution"].map((name) =>
      section.querySelector(`.exercise-${name}`),
    );
    const { tried: picker } = form.elements;
    const versions = versionsIn(form);
    const [book, ...fresh] = versions;
    let version = book;
    let bookContent;
    let place = Math.floor(Math.random() * fresh.length); // so that readers start at different ones

    const fits = (attempt) =>
      String(attempt.parts.map(({ typed }) => typed.length)) ===
      String(parts.map((part) => boxesOf(part).length));

    // A record's attempts by version. Those that are left out belong to another edition.
    function byVersion({ attempts }) {
      const found = new Map(attempts.filter(fits).map((each) => [versionOf(each, versions), each]));
      found.delete(undefined);
      return found;
    }

    const mark = (index) => window.markAnswer(version.rules[index], typedIn(parts[index]));

    // Change the attempt at the version on show, and no other.
    function save(change) {
      progress.update(number, (record) => {
        let attempt = byVersion(record).get(version);
        if (!attempt) {
          attempt = { parts: parts.map(blank), solved: false };
          record.attempts.push(attempt);
        }
        Object.assign(attempt, { question: version.question, key: version.key });
        progress.setShown(number, record, attempt);
        change?.(attempt);
      });
    }

    function savePart(attempt, index, outcome) {
      const typed = boxesOf(parts[index]).map(({ value }) => value);
      attempt.parts[index] = { label: labelOf(parts[index]), typed, outcome };
    }

    function showQuestion(next) {
      if (next === version) return;
      if (version === book) bookContent = blocks.map((block) => [...block.childNodes]);
      version = next;
      window.MathJax?.typesetClear?.(blocks);
      blocks.forEach((block, index) => {
        if (version === book) block.replaceChildren(...bookContent[index]);
        else block.innerHTML = version.html[index];
      });
      typeset(blocks);

      for (const folded of section.querySelectorAll("details")) folded.open = false;
      section.classList.toggle("exercise-fresh", version !== book);
      form.elements.book.hidden = version === book;
      const call = `exercises.get("${number}", rng=${version.seed})`;
      form.querySelector(".answer-version").textContent =
        version === book ? "" : `New numbers. In Python: ${call}`;
    }

    function showAnswers(attempt) {
      parts.forEach((part, index) => {
        const { typed = [], outcome } = attempt?.parts[index] ?? {};
        boxesOf(part).forEach((input, box) => {
          if (input.value !== (typed[box] ?? "")) input.value = typed[box] ?? "";
        });
        showVerdict(part, outcome ? mark(index) : {});
      });
    }

    function showTried(attempts) {
      const tried = [...new Set([book, ...attempts.keys(), version])];
      const options = tried.map((each, index) => {
        const name = index ? `New numbers ${index}` : "Original numbers";
        const text = attempts.get(each)?.solved ? `${name}, right` : name;
        return new Option(text, versions.indexOf(each), false, each === version);
      });
      picker.replaceChildren(...options);
      picker.closest("label").hidden = tried.length === 1;
    }

    function showRecord() {
      const record = progress.read(number);
      const attempts = byVersion(record);
      showAnswers(attempts.get(version));
      showTried(attempts);
      const current = [...attempts.values()];
      const earlier = record.attempts.filter((each) => !current.includes(each));
      const items = earlier.filter(progress.hasAnswers).map(describe);
      form.querySelector(".answer-earlier ul").replaceChildren(...items);
      form.querySelector(".answer-earlier").hidden = items.length === 0;
    }

    function resume() {
      const attempt = progress.shown(number);
      showQuestion((attempt && versionOf(attempt, versions)) ?? book);
    }

    function choose(next) {
      showQuestion(next);
      save();
    }

    function chooseAndRead(next) {
      choose(next);
      blocks[0].tabIndex = -1;
      blocks[0].focus(); // the question is read out, and the first box is the next stop
    }

    // No version comes round again until all have been seen.
    function nextFresh() {
      const attempts = byVersion(progress.read(number));
      const others = fresh.filter((each) => each !== version);
      const choices = [others.filter((each) => !attempts.has(each)), others, fresh];
      const best = choices.find(({ length }) => length);
      return best[place++ % best.length];
    }

    form.addEventListener("submit", (event) => {
      event.preventDefault();
      save((attempt) => {
        parts.forEach((_, index) => savePart(attempt, index, mark(index).outcome));
        attempt.solved ||= attempt.parts.every(({ outcome }) => outcome === "right");
      });
    });
    parts.forEach((part, index) => {
      part.addEventListener("input", () => save((attempt) => savePart(attempt, index, "")));
    });
    form.elements.fresh.addEventListener("click", () => chooseAndRead(nextFresh()));
    form.elements.book.addEventListener("click", () => chooseAndRead(book));
    picker.addEventListener("change", () => choose(versions[picker.value]));
    addEventListener("pageshow", ({ persisted }) => persisted && resume());
    resume();
    progress.watch(showRecord);
    form.elements.fresh.hidden = fresh.length === 0;
    form.hidden = false;
  }

  // Every exercise says how far the reader has got. What no box marks can be ticked off.
  function setUpState(panel) {
    const { exercise: number, needs } = panel.dataset;
    const tick = panel.querySelector("input");
    const badge = Object.assign(element("span", ""), { className: "exercise-state" });
    panel.closest(".exercise").querySelector(".headerlink").before(badge);
    tick?.addEventListener("change", () =>
      progress.update(number, (record) => (record.ticked = tick.checked)),
    );
    progress.watch(() => {
      badge.dataset.state = progress.state(number, needs);
      setText(badge, badge.dataset.state && ` ${badge.dataset.state}`);
      setText(panel.querySelector("p"), progress.isSaved(number) ? "" : UNSAVED);
      if (tick) tick.checked = progress.read(number).ticked;
    });
    panel.hidden = false;
  }

  document.querySelectorAll("form.answer-box").forEach(setUp);
  document.querySelectorAll(".exercise-progress").forEach(setUpState);
})();
