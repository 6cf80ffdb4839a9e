"""Sphinx settings for the book. The checks that guard it are in ``_ext/book``."""

import gc
import os
import sys
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "_ext"))

from book import kernel
from book.api import AliasNames

gc.set_threshold(50_000)  # Sphinx keeps most of what it makes, so collect seldom
kernel.warm_up()

project = "The book on dropout"
author = "The dropout-ref contributors"
language = "en"

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.doctest",
    "sphinx.ext.napoleon",
    "sphinx_autodoc_typehints",
    "sphinx_copybutton",
    "sphinx_design",
    "sphinx_proof",
    "sphinxcontrib.bibtex",
    "book",
    "exercise",
    "figures",
    "moved",
    "conventions",
    "revision",
    "playground",
    "publish",
    "records",
]
exclude_patterns = ["_build", "_data", "_ext", "_lab", "node_modules"]
nitpicky = True
nitpick_ignore = [
    ("py:data", "Ellipsis"),  # in tuple[int, ...]
    ("py:class", "torch.nn.Module"),
    ("py:class", "dropout_ref.exercises._source.Source"),  # private, in Exercise's constructor
]
numfig = True
book_package = "dropout_ref"

# Pages
myst_enable_extensions = ["amsmath", "colon_fence", "deflist", "dollarmath"]
nb_execution_mode = "off"  # book.pages runs them, and hands them over as notebooks
nb_custom_formats = {".md": ["nbformat.reads", {"as_version": 4}]}
nb_render_markdown_format = "myst"
nb_code_prompt_show = "Show the code"
nb_code_prompt_hide = "Hide the code"
numfig_format = {"figure": "Figure %s"}
copybutton_prompt_text = r">>> |\.\.\. |\$ "
copybutton_prompt_is_regexp = True
copybutton_selector = "div:not(.output) > div.highlight > pre"

# Anchors of a released edition that have gone, and the label that each now leads to
book_moved = {
    "practice/check-your-layer#check-your-layer-chernoff": "auditor-false-alarms",
    "practice/check-your-layer#check-your-layer-probes": "check-your-layer-probes",
    "practice/check-your-layer#what-is-probed": "check-your-layer-probes",
    "practice/check-your-layer#why-a-right-layer-passes": "auditor-false-alarms",
    "practice/conventions#conventions-evidence": "conventions-evidence",
    "practice/conventions#how-we-know": "conventions-evidence",
    "practice/modern#attention-dropout": "transformers-attention",
    "practice/modern#modern-attention": "transformers-attention",
    "practice/modern#modern-residual": "transformers-residual",
    "practice/modern#residual-dropout": "transformers-residual",
    "experiments/full-size#run-it-yourself": "running-full-size",
    "experiments/training#running-a-study-of-your-own": "training-own-study",
    "experiments/training#training-own-study": "training-own-study",
    "practice/modern#exercise-4-6": "exercise-4-6",
    "practice/monte-carlo#exercise-3-4": "exercise-3-4",
    "practice/monte-carlo#the-width-is-a-setting": "monte-carlo-width",
    "practice/monte-carlo#turning-a-digit": "monte-carlo-digits",
    "practice/monte-carlo#using-it-well": "monte-carlo-advice",
    "reference/notation#term-gain": "mask-scaling",
    "theory/mask#drawing-the-mask-quickly": "mask-fast",
    "theory/mask#mask-fast": "mask-fast",
    "theory/mask#mask-only": "mask-only",
    "theory/mask#the-mask-only-function": "mask-only",
}
_questions = {
    "eval": "why-is-the-output-still-random-after-eval",
    "factor": "why-do-my-ported-model-s-outputs-differ-by-a-factor",
    "scaling": "why-divide-by-the-keep-probability-and-when",
    "variance": "does-rescaling-keep-the-variance-or-keep-attention-rows-summing-to-one",
    "swapped": "is-the-rate-the-share-kept-or-the-share-dropped",
    "share": "why-is-the-dropped-share-not-exactly-the-rate",
    "frozen": "why-does-my-mask-never-change",
    "batch": "one-mask-for-each-example-or-for-each-batch",
    "axes": "which-axes-share-a-mask-channels-time-steps",
    "grader": "less-than-or-greater-than-why-does-a-grader-reject-my-mask",
    "validation": "why-is-my-validation-loss-better-than-my-training-loss",
    "worse": "why-is-my-result-worse-with-dropout-why-can-i-not-match-the-paper",
    "backward": "why-mask-and-scale-again-going-backward-is-that-not-twice",
    "gradient-check": "what-loss-is-being-minimised-can-i-gradient-check-it",
    "placement": "where-does-it-go-before-or-after-the-activation-pooling-batch-normalisation",
    "rate": "which-rate-and-why-one-half",
    "monte-carlo": "is-dropout-at-test-time-ever-right",
    "ensemble": "where-does-2-n-come-from-and-is-weight-scaling-justified",
    "ridge": "how-does-the-paper-get-its-ridge-formula",
}
book_moved |= {
    f"practice/troubleshooting#{anchor}": f"troubleshooting-{topic}"
    for topic, anchor in _questions.items()
}

# Citations
bibtex_bibfiles = ["references.bib"]
bibtex_default_style = "plain"
bibtex_reference_style = "author_year_round"

# API reference
warnings.filterwarnings("ignore", "'sphinx_autodoc_typehints.*set_application' is deprecated")
always_document_param_types = True
always_use_bars_union = True
typehints_formatter = AliasNames("dropout_ref._types")
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # book.api adds them, as they are written
napoleon_numpy_docstring = False
napoleon_use_ivar = True
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"
add_module_names = False
python_use_unqualified_type_names = True

# HTML
html_theme = "furo"
html_title = project
html_logo = html_favicon = "_static/logo.svg"
html_static_path = ["_static"]
html_css_files = [("book.css", {"priority": 900})]
html_js_files = [("book.js", {"defer": "defer"})]
html_copy_source = False
html_domain_indices = False
html_show_copyright = False
html_show_sphinx = False
pygments_style = "a11y-high-contrast-light"
pygments_dark_style = "github-dark"
html_theme_options = {
    "top_of_page_buttons": [],
    "light_css_variables": {
        "color-brand-primary": "#1f6fb2",
        "color-brand-content": "#1b64a1",
        "color-brand-visited": "#1b64a1",
        "color-accent": "#d9730d",
        "color-highlight-on-target": "#d9730d1f",
        "color-foreground-primary": "#1c2126",
        "color-foreground-muted": "#5c636b",
        "color-code-ground": "#f6f8fa",
        "color-api-name": "#1b64a1",
    },
    "dark_css_variables": {
        "color-brand-primary": "#79b8ec",
        "color-brand-content": "#79b8ec",
        "color-brand-visited": "#79b8ec",
        "color-accent": "#f0a050",
        "color-highlight-on-target": "#f0a05014",
        "color-foreground-primary": "#d9dde1",
        "color-foreground-muted": "#9ba3ac",
        "color-code-ground": "#1b1e22",
        "color-api-name": "#79b8ec",
    },
}

# Search: a factor on the scores of a page. The first pattern that fits applies, and otherwise one.
search_weights = {
    "ten-minutes": 1.2,
    "practice/troubleshooting": 1.2,
    "reference/api/*": 0.6,
    "reference/notation": 0.8,
    "reference/changelog": 0.3,
    "reference/*": 0.5,
    "exercises/index": 1,
    "exercises/instructors": 1,
    "exercises/*": 0.6,
}

# PDF and notebooks, which share the site's one run of the cells. See _ext/publish.
if os.environ.get("BOOK_FOR_SITE"):  # their figures would slow every other build
    book_figure_formats = ["svg", "pdf", "png"]
numfig_secnum_depth = 0  # number the figures straight through, as the site does
latex_engine = "xelatex"
latex_documents = [("index", "dropout-book.tex", project, author, "manual")]
latex_domain_indices = False
latex_table_style = ["booktabs"]
latex_elements = {
    "papersize": "a4paper",
    "pointsize": "11pt",
    "extraclassoptions": "oneside",
    "passoptionstopackages": r"\PassOptionsToPackage{no-math}{fontspec}",
    "fontpkg": r"\usepackage{mathpazo}",
    "fncychap": "",
    "preamble": r"\usepackage{dropoutbook}",
    "figure_align": "H",
    "makeindex": "",
    "printindex": "",
}
