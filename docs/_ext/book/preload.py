"""Imported once by the server that is forked for each page, so that no page pays for it."""

import doctest  # noqa: F401
import io

import matplotlib.backends.backend_pdf
import matplotlib.pyplot  # noqa: F401
import numpy.random
import numpy.testing  # noqa: F401
import sympy
from matplotlib.figure import Figure

# A first figure loads the fonts and builds the parser of maths, and SymPy imports as it goes.
figure = Figure(layout="constrained")
figure.subplots().set(title="$x^2$", xscale="log")
figure.savefig(io.BytesIO(), format="svg")
sympy.simplify(sympy.Symbol("x") + 1)
