"""A class's files as they come back, and the gradebook as a program reads it."""

import csv
import io

from dropout_ref.cli import main
from dropout_ref.sheets import read_key

# Its seed gives other numbers, so it marks by these, whatever becomes of the random streams.
KEY = """sheet,exercise,part,answer,seed
1,Exercise 2.3,Gradient,"[5, -10, 0, 2.5]",
1,Exercise 2.9,B's updates,[9600],
1,Exercise 3.1,Chance of that one,[1/8],
1,Exercise 4.9,Sum S,[-22],
1,Exercise 4.9,Share of the gain lost,[1.245],
2,Exercise 2.3,Gradient,"[40/3, 0, 0, 8]",
2,Exercise 2.9,B's updates,[12000],
2,Exercise 3.1,Chance of that one,[1/64],
2,Exercise 4.9,Sum S,[-4],
2,Exercise 4.9,Share of the gain lost,[0.25],
"""
HEADER = [
    *("sheet", "student", "2.3 Gradient", "2.9 B's updates", "3.1 Chance of that one"),
    *("4.9 Sum S", "4.9 Share of the gain lost"),
]
FIRST = ["1", "Zoë", "5, -10, 0, 2.5", "9600", "0.125", "-22", "1.245"]
SECOND = ["2", "José", "13.33, 0, 0, 8", "12000", "1/64", "7", "0.25"]  # one mistake
RIGHT = """
import numpy as np
rng = np.random.default_rng(0)
def layer(x, rate, training):
    return x * (rng.random(x.shape) >= rate) / (1 - rate) if training else x
"""


def saved(rows, delimiter=",", ending="\r\n", encoding="utf-8", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending, **options).writerows(rows)
    return text.getvalue().encode(encoding)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def command(*arguments):
    return main(["mark", *map(str, arguments)])


def fill_in(folder, answer=lambda sheet, part: part.key):
    header, rows = list(table(folder / "answers.csv")[0]), []
    for sheet, drawn in read_key(folder / "key.csv").items():
        cells = {f"{n} {p.label}": answer(sheet, p) for n in drawn for p in drawn[n].parts}
        rows.append([sheet, f"Student {sheet}", *(cells.get(name, "") for name in header[2:])])
    (folder / "answers.csv").write_bytes(saved([header, *rows]))
    return folder / "key.csv", folder / "answers.csv"
