"""Finding a font for names in scripts that the figures' own font lacks, such as Japanese and Korean."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def missing_letters(font: FT2Font, letters: set[str]) -> set[str]:
    """Return those of ``letters`` that the font cannot draw."""
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def installed_fonts() -> Iterator[FT2Font]:
    """Yield each usable font on this machine.

    They are read afresh, since matplotlib's own list misses a font that was installed after its first run.
    """
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):  # the file is not a font that it can read
            font = FT2Font(path)
            draws_only_boxes = "LastResort" in font.family_name.replace(" ", "")
            if font.scalable and not draws_only_boxes:
                yield font


def families_for(letters: set[str]) -> tuple[list[str], set[str]]:
    """Return a few font families that have these letters between them, and the letters that none has."""
    families = []
    while letters:
        # Take the font that lacks the fewest letters, and a regular one before a bold or an italic one.
        font = min(
            installed_fonts(),
            key=lambda font: (len(missing_letters(font, letters)), font.style_name != "Regular"),
            default=None,
        )
        if font is None or missing_letters(font, letters) == letters:
            break
        font_manager.fontManager.addfont(os.fsdecode(font.fname))
        families.append(font.family_name)
        letters = missing_letters(font, letters)
    return families, letters


@contextmanager
def fonts_for(figure: Figure) -> Iterator[set[str]]:
    """Give the figure the fonts that it needs. Yields the letters that stay boxes, and mutes their warnings."""
    for ax in figure.axes:
        # A tick has no text until it is asked for.
        ax.get_xticklabels()
        ax.get_yticklabels()
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    letters = {letter for text in texts for letter in text.get_text()} - {"\n"}
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    families, boxes = families_for(missing_letters(usual, letters))
    for text in texts:
        without_repeats = dict.fromkeys([*text.get_fontfamily(), *families])
        text.set_fontfamily(list(without_repeats))
    with warnings.catch_warnings():
        if boxes:
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield boxes
