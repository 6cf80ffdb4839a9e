"""Homework sheets, each with its own numbers, and their solutions and key.

See :ref:`instructors`.
"""

# ``draw`` picks the exercises and their numbers, and ``pages`` typesets them. ``table`` is the
# key's file, and ``key`` marks with it. ``answers`` is the file that the class fills in, and
# ``grid`` reads both as CSV. ``earlier`` reads a folder, ``folder`` decides what to change in it,
# and ``disk`` makes the change.

from dropout_ref.sheets.folder import write_sheets
from dropout_ref.sheets.key import read_key

__all__ = ["read_key", "write_sheets"]
