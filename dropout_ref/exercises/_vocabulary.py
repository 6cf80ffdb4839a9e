"""The words that may stand around an answer. Any other word makes it unreadable.

A word is safe if it leaves the number's meaning alone, as "so" does, or if it names what the part
asks for, as "kept" does for a share kept. So "not", "less" and "twice" are on no list.
"""

NEUTRAL = """
    the an my our your its it this that these those there here i we you think believe get gets got
    have has find found so then thus hence therefore since because given will would should must
    answer answers ans result results res solution sol value values val number numbers num total
    final finally overall new updated after afterwards now still again unchanged respectively
    about approximately approx roughly around circa exactly just simply only rounded
    of for in on at with by as to when if which case each all both possible resulting required
    unit units neuron neurons them entries elements vector list array network net model run layer
    statement claim different distinct tilde hat bar prime c d f j k l m n o r x y z
"""

# A part that uses a word of a key may be answered with any word of its value.
SYNONYMS = {
    "kept keep": "q kept keep keeping retain retained retention survive surviving survival survivor"
    " active alive remain remaining present",
    "dropped drop": "p dropped drop dropping dropout rate zeroed removed off otherwise else"
    " pytorch torch",
    "share probability probabilities": "share probability prob pr chance likelihood fraction frac"
    " proportion portion ratio percent percentage point",
    "mean expectation": "mean expectation expected average avg e mu ev output out",
    "variance variances": "v var output out",
    "standard": "s se sem stderr std err",
    "output outputs activation prediction values training": "output out activation h prediction"
    " pred predicted scaled masked thinned block passed",
    "gradient": "g grad da dx dw dl derivative delta",
    "weight weights": "w coefficient beta theta optimal load loaded scaled",
    "bias": "b sq",
    "gap gaps": "point generalisation generalization difference diff delta distance apart score",
    "gain": "difference diff improvement delta",
    "times": "factor ratio strength noise lambda",
    "networks": "subnetwork subnet mask thinned combination possibility possibilities",
    "plain spatial depth": "decision coin toss tosses draw mask count independent dropout",
    "chance": "p particular specific subnetwork sub mask",
    "entropy": "h bit",
    "disagreement": "bit mi mutual information epistemic bald uncertainty",
    "test single": "test time single pass inference eval evaluation deterministic output out",
    "training stored": "training train running bn",
    "passes": "pass t sample mask smallest minimum min needed",
    "smallest": "minimum min minimal lowest best optimal",
    "penalty": "lambda extra term regulariser regularizer loss",
    "errors": "mse loss",
    "updates": "step iteration batch batches",
    "zeros": "zeroes sparsity silent inactive exact",
    "geometric": "g gm geo ngm nwgm normalized sigmoid single test pass",
    "arithmetic": "am arith",
    "sum": "s row",
    "lower": "low smaller",
    "higher": "high",
}

# A formula may also hold any letter, any of these, and any word above but those for keep and drop.
FUNCTIONS = "log ln exp max min relu sigmoid sigma abs norm ceil round sd square squared lr eta old"

# These would change a number's meaning, so they pass only inside a part's whole label.
RISKY = "over under more less than within larger stronger not no yes or one half two three four"

ORDINALS = "first second third fourth"
CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve"

# Phrases that mean one word, or nothing that bears on the number.
_DROP = r"(?:drop|dropped|dropout)\b(?: rate| prob[a-z]*)?"
_KEEP = r"(?:keep|kept)\b(?: rate| prob[a-z]*)?"
PHRASES = [
    *((rf"^{word}(?=$| times| ?fold)", str(n)) for n, word in enumerate(CARDINALS.split())),
    (r"\b(?:p|pr)\((?=[a-z])", "probability ("),
    (r"\bon average\b|\bof the time\b|\b(?:correct|right) answer\b", "answer"),
    (r"#+(?![#\d]) ?", "answer "),
    (r"\b(?:over|under) (?:all |the |this )?masks?\b", "answer"),
    (r"\b(?:after|with|under|inverted|classic) dropout\b", "answer"),
    (r"\bdropout (?=keeps|output|layer|penalty)|\bpytorch (?=keeps)", ""),
    (r"\b(keep|retention|survival|lower|higher|low|high) (?:rate|p)\b", r"\1"),
    (r"\b(?:that|this) one\b|\b(?:of|for|in) (?:one|a single) pass\b|\bper pass\b", "answer"),
    (r"\bp (keep|kept|drop|dropped)\b", r"\1"),
    (rf"([-*/] ?){_DROP}|\b{_DROP}(?= ?\*)", r"\1p"),
    (rf"([-*/] ?){_KEEP}|\b{_KEEP}(?= ?\*)", r"\1q"),
    (r"\br=1(?=[:)])", "kept"),
    (r"\br=0(?=[:)])", "dropped"),
    (r"\b(?:sigma|sd|std|s)\^2", "variance"),
    (r"\bbias\^2", "squared bias"),
    (r"\bs\.e\.?", "se"),
    (r"\(*\bdl\)? ?/ ?\(?d([awx])\)*", r"gradient \1"),
    (r"\bgrad(?:ient)? +(?:w|weights?|inputs?)(?![a-z])", "gradient"),
    (r"\b(?:nn\.)?dropout\(", "dropout ("),
    (r"\bmax\(0, ?", "relu("),
    (r"\b(?:relu|sigma|sigmoid|exp|ln|log(?:2|10)?) ?(?=\(|(?<= )[\d.])", "f*"),
    (r"([a-z])\*(?==)|(\))\^t$", r"\1\2"),
    # Left before a formula, these would count as unknown letters, and it could not be checked.
    (r"(^|[=:;] ?| is )(?:(?:so|then|thus|hence|therefore|about|i|we|get) )+(?![=:])", r"\1"),
]

_LARGER = "larger|bigger|greater|higher|stronger|noisier|more|as (?:large|big|strong|noisy|m[a-z]+)"
RATIO_PHRASES = [
    (r"(^|[=:(] ?)[x*] ?(?=[\d.,/]+\)*$)", r"\1"),
    (r"(\d) ?(?:[x*]|-?fold|times)(?= [a-z]{2}|[=)]|$)", r"\1 times"),
    (rf"\btimes (?:{_LARGER})\b|\b(?:{_LARGER}) by a factor", "times"),
]

TRUTH_PHRASES = [
    (r"\b(?:true|yes)\b|(?<![a-z])[ty](?=\)*$)", "1"),
    (r"\b(?:false|no)\b|(?<![a-z])[fn](?=\)*$)", "0"),
]

# What any part may use: each word, with the place in a list that it points to, if any.
COMMON: dict[str, int | None] = {
    **dict.fromkeys(NEUTRAL.split()),
    **{word: place for place, word in enumerate(ORDINALS.split(), 1)},
    **{f"#{place}": place for place in range(10)},
}
NAMES_OF_THINGS = {word for line in SYNONYMS.items() for word in " ".join(line).split()}
KEEP_AND_DROP = f"{SYNONYMS['kept keep']} {SYNONYMS['dropped drop']}".split()
IN_FORMULAS = NAMES_OF_THINGS.difference(KEEP_AND_DROP).union(FUNCTIONS.split(), ["rate"])
