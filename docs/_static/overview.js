// The exercises' front page: what is solved, what to do next, and a way to start again.
(() => {
  const progress = window.bookProgress;
  const panel = document.querySelector(".overview");
  const links = [...panel.querySelectorAll("li a")];
  const [total, next, clear] = [".overview-total", ".overview-next", "button"].map((selector) =>
    panel.querySelector(selector),
  );
  const QUESTION =
    "Clear all your answers and ticks from this browser? This cannot be undone. " +
    "Your code in the playground stays.";

  const isSolved = (link) => link.dataset.state === "solved";

  // Go on from the exercise that was last worked on, and in the end go back to any that are left.
  function nextLink() {
    const times = links.map((link) => progress.read(link.dataset.exercise).time);
    const last = times.indexOf(Math.max(...times));
    return [...links.slice(last), ...links].find((link) => !isSolved(link));
  }

  function show() {
    for (const link of links) {
      const { exercise, needs } = link.dataset;
      link.dataset.state = progress.state(exercise, needs);
      link.ariaLabel = `${link.title} (${link.dataset.state || "not started"})`;
    }
    for (const level of panel.querySelectorAll(".overview-level")) {
      const own = links.filter((link) => level.contains(link));
      level.querySelector("span").textContent = `${own.filter(isSolved).length} of ${own.length}`;
    }
    const solved = links.filter(isSolved).length;
    total.textContent = `You have solved ${solved} of ${links.length} exercises.`;
    const link = nextLink();
    next.hidden = !link;
    if (link) Object.assign(next.querySelector("a"), { href: link.href, textContent: link.title });
    clear.hidden = progress.isEmpty();
  }

  clear.addEventListener("click", () => {
    if (!confirm(QUESTION)) return;
    progress.clear();
    next.querySelector("a").focus(); // the button has gone
  });
  progress.watch(show);
  panel.hidden = progress.isBlocked();
})();
