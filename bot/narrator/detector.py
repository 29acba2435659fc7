"""py3langid's language detector, with the same answers in half the memory."""

import lzma
from array import array
from functools import cache
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

_BLOCK = 16


class _SharedBlocks:
    """A long array of numbers, in which blocks that are alike are kept once."""

    def __init__(self, numbers: NDArray[np.integer]) -> None:
        view, starts = numbers.data, dict[bytes, int]()
        blocks = (view[at : at + _BLOCK].tobytes() for at in range(0, len(view), _BLOCK))
        self._starts = array("I", (starts.setdefault(block, len(starts) * _BLOCK) for block in blocks))
        self._numbers = array(numbers.dtype.char)
        for block in starts:
            self._numbers.frombytes(block)

    def __getitem__(self, place: int) -> int:
        return self._numbers[self._starts[place // _BLOCK] + place % _BLOCK]


@cache
def identifier() -> LanguageIdentifier:
    """For the languages that have an ISO 639-1 code."""
    # The library's own loader unpacks into a temporary file, which a full disk would not take.
    with np.load(BytesIO(lzma.decompress((MODEL_DIR / MODEL_FILE).read_bytes()))) as model:
        weights, priors, codes = model["ptc"], model["pc"], model["classes"].tolist()
        moves, rows, features = (
            _SharedBlocks(model["nextmove"]),
            array("I", model["nextmove_row"].tolist()),
            array("i", model["out_feat"].tolist()),
        )
    kept = [place for place, code in enumerate(codes) if len(code) == 2]
    return LanguageIdentifier(
        weights.take(kept, axis=1), priors[kept], [codes[place] for place in kept], moves, features, tk_row=rows
    )
