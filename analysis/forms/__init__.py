"""Form fields. `finder` finds them on a page, and `files` writes them."""

from analysis.forms.model import Field, words_in

__all__ = ["Field", "words_in"]
