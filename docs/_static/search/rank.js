// Rank the book's passages for a query, by BM25F: rare words count most, and so do headings.
/* global searchIndex, Stemmer, stopwords */
window.ranking = (() => {
  // For each field: what a word in it counts for, and how far a long field dilutes it.
  const FIELDS = {
    title: { boost: 6, dilution: 0.3 },
    aliases: { boost: 4, dilution: 0.2 },
    trail: { boost: 1, dilution: 0 },
    prose: { boost: 1, dilution: 0.5 },
    code: { boost: 0.3, dilution: 0.5 },
  };
  const SATURATION = 2; // the count at which a term earns half of all that it can
  const WEIGHTS = {
    stopword: 0.2, // these still tell a question from a statement
    pair: 0.5, // two words side by side, as the query has them
    guess: 0.5, // a word completed, or a slip corrected
    name: 1, // the bonus when the query is just a passage's title or alias
    citation: 0.08, // the bonus for the logarithm of the number of links to a passage
  };
  const FAINTEST = 0.05; // a result needs this share of the best score

  const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

  // Words

  // One private-use character stands for each formula: see _ext/book/search.py.
  const FORMULA = /[\u{F0000}-\u{FFFFD}]/gu;
  const mathml = (character) => searchIndex.formulas[character.codePointAt(0) - 0xf0000];
  // Identifiers come apart too: DropPath, drop_path and "drop path" are the same two words.
  const WORD =
    /\p{Lu}{2,}(?:s\b|(?!\p{Ll}))|\p{Lu}?\p{Ll}+(?:['’]\p{Ll}+)?|\p{L}+|\d+(?:\.\d+)*(?:\p{Ll}\b)?/gu;

  const stemmer = new Stemmer();
  const stems = new Map();
  /** The root of a word, which is the same in British and American spelling. */
  function stem(word) {
    if (!stems.has(word)) {
      const plain = word.toLowerCase().replace("’", "'").normalize("NFD").replace(/\p{M}/gu, "");
      const american = plain
        .replace(/(?<=..[iy])s(?=(e[drs]?|ers|ing|ations?)$)/, "z")
        .replace(/(?<=...)our(?=(s|ed|ing|al)?$)/, "or")
        .replace(/(?<=..[tb])re[sd]?$/, "er");
      stems.set(word, stemmer.stemWord(american));
    }
    return stems.get(word);
  }

  const spellOut = (text) =>
    text.replace(FORMULA, (each) => mathml(each).replace(/<.*?>|&.*?;/g, " "));
  const wordsOf = (text) => spellOut(text).match(WORD) ?? [];
  const stemsOf = (text) => wordsOf(text).map(stem);
  const STOPS = new Set([...stopwords].map(stem));
  const isStop = (word) => STOPS.has(word) || /^\d$/.test(word);

  // The index. A term is a stem, or a pair of stems that stand side by side.

  const passages = searchIndex.passages;
  const counts = new Map(); // for each term, its weighted count in each passage that has it
  function count(term, passage, amount) {
    const found = counts.get(term) ?? counts.set(term, new Map()).get(term);
    found.set(passage, (found.get(passage) ?? 0) + amount);
  }

  for (const [field, { boost, dilution }] of Object.entries(FIELDS)) {
    const texts = passages.map((passage) => [passage[field]].flat().map(stemsOf));
    const lengths = texts.map((lines) => sum(lines.map((line) => line.length)));
    const usual = sum(lengths) / lengths.filter(Boolean).length;
    passages.forEach((passage, index) => {
      const amount = boost / (1 - dilution + (dilution * lengths[index]) / usual);
      for (const line of texts[index]) {
        line.forEach((word, place) => {
          count(word, passage, amount);
          if (place) count(`${line[place - 1]} ${word}`, passage, amount);
        });
      }
    });
  }
  const vocabulary = [...stems.keys()]
    .filter((word) => counts.has(stem(word)))
    .map((word) => word.toLowerCase());

  function importance(term) {
    const holders = counts.get(term)?.size ?? 0;
    const rarity = Math.log(1 + (passages.length - holders + 0.5) / (holders + 0.5));
    return rarity * WEIGHTS.stopword ** term.split(" ").filter(isStop).length;
  }

  // The query

  /** Whether one letter more, fewer, changed or swapped with the next makes the words equal. */
  function isSlip(a, b) {
    let same = 0;
    while (same < a.length && a[same] === b[same]) same++;
    const [x, y] = [a.slice(same), b.slice(same)];
    const swapped = x[1] + x[0] + x.slice(2);
    return x.slice(1) === y || x === y.slice(1) || x.slice(1) === y.slice(1) || swapped === y;
  }

  const similar = (isNear) => [...new Set(vocabulary.filter(isNear).map(stem))];
  const completions = (word) => (word.length > 2 ? similar((other) => other.startsWith(word)) : []);
  const pairsOf = (lefts, rights) =>
    lefts.flatMap((left) => rights.map((right) => `${left} ${right}`));
  const isKnown = (term) => counts.has(term);

  /** The terms that a word may stand for, each with its worth. A guess is worth less. */
  function readings(word) {
    const compounds = [...word]
      .map((_, cut) => [word.slice(0, cut), word.slice(cut)]) // as in batchnorm
      .filter((halves) => halves.every((half) => half.length > 1 && !isStop(stem(half))))
      .flatMap(([left, right]) => pairsOf([stem(left)], [stem(right), ...completions(right)]));
    const sure = [stem(word), ...compounds].filter(isKnown);
    const guesses = isStop(stem(word)) ? [] : completions(word);
    if (!sure.length && word.length > 4) guesses.push(...similar((other) => isSlip(word, other)));
    const worth = (term) => Math.min(importance(term), importance(stem(word)));
    return new Map([
      ...guesses.map((term) => [term, WEIGHTS.guess * worth(term)]),
      ...sure.map((term) => [term, worth(term)]),
    ]);
  }

  /** What the query asks for: the readings of each word, and of each pair of words. */
  function parse(query) {
    const typed = wordsOf(query).map((word) => word.toLowerCase());
    const words = typed.map(readings);
    const pairs = typed.slice(1).map((right, left) => {
      const terms = pairsOf([...words[left].keys()], [...words[left + 1].keys()]).filter(isKnown);
      const most = importance(`${stem(typed[left])} ${stem(right)}`);
      return new Map(terms.map((term) => [term, WEIGHTS.pair * Math.min(importance(term), most)]));
    });
    typed.slice(1).forEach((right, left) => {
      const joined = stem(typed[left] + right); // as in over-fitting
      if (!isKnown(joined)) return;
      for (const word of words.slice(left, left + 2)) word.set(joined, importance(joined));
    });
    const absent = typed.filter((_, place) => !words[place].size);
    return { words: words.filter((word) => word.size), pairs, absent };
  }

  // Scores

  /** What each passage earns from the best reading of one word or pair. */
  function earnings(terms) {
    const best = new Map();
    for (const [term, worth] of terms) {
      for (const [passage, times] of counts.get(term)) {
        best.set(passage, Math.max(best.get(passage) ?? 0, (worth * times) / (times + SATURATION)));
      }
    }
    return best;
  }

  /** How nearly the query is one of the passage's names, from zero to one. */
  function likeness(passage, words, asked) {
    const shares = [passage.title, ...passage.aliases].map(stemsOf).map((name) => {
      const isIn = (term) => term.split(" ").every((word) => name.includes(word));
      const ofQuery = share(words, (each) => [...each.keys()].some(isIn), worth);
      return ofQuery * share(name, (word) => asked.has(word), importance);
    });
    return Math.max(...shares);
  }

  const worth = (terms) => Math.max(...terms.values());
  const share = (items, counted, size) =>
    sum(items.filter(counted).map(size)) / sum(items.map(size)) || 0;

  /** Whether the query is the name of an API entry, as code would write it. */
  function isNamed({ kind, address }, query) {
    const name = query.trim().replace(/\(\)$/, "");
    return (
      kind === "api" && /[A-Z_.(]/.test(query) && `.${address.split("#")[1]}`.endsWith(`.${name}`)
    );
  }

  /** The passages that match, best first, the stems sought, and the words that the book lacks. */
  function search(query) {
    const { words, pairs, absent } = parse(query);
    const asked = new Set(
      words.flatMap((word) => [...word.keys()].flatMap((term) => term.split(" "))),
    );
    const byWord = new Map(words.map((each) => [each, earnings(each)]));
    const all = [...byWord.values(), ...pairs.map(earnings)];
    const telling = words.filter((word) => ![...word.keys()].every(isStop));
    const needed = telling.length ? telling : words;
    const scored = passages.map((passage) => {
      const coverage = share(needed, (word) => byWord.get(word).has(passage), worth);
      if (!coverage) return { passage, score: 0, isNamed: false };
      const match = sum(all.map((each) => each.get(passage) ?? 0)) * coverage;
      const standing = passage.weight * (1 + WEIGHTS.citation * Math.log1p(passage.cited));
      const score = match * standing * (1 + WEIGHTS.name * likeness(passage, words, asked));
      return { passage, score, isNamed: isNamed(passage, query) };
    });
    scored.sort((a, b) => b.isNamed - a.isNamed || b.score - a.score);
    const found = scored.filter(({ score }) => score > FAINTEST * scored[0].score);
    return { found: found.map(({ passage }) => passage), asked, absent };
  }

  return { search, stem, stemsOf, importance, mathml, sum, isStop, FORMULA, WORD };
})();
