"""Mark a class: its answers to the sheets, or the layers that it hands in.

See :ref:`marking`.
"""

# ``rows`` marks a file of answers: ``scripts`` pairs each row with its sheet, and ``cells`` sees
# what a spreadsheet has done to an answer.
# ``layers`` marks the files that ``submissions`` finds: ``processes`` runs ``_worker`` on each,
# and ``_janitor`` clears up after them.
# Both fill a ``gradebook``, which ``files`` writes.

from dropout_ref.marking.gradebook import Gradebook
from dropout_ref.marking.layers import mark_layers
from dropout_ref.marking.rows import mark_answers

__all__ = ["Gradebook", "mark_answers", "mark_layers"]
