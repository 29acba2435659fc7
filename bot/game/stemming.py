"""The stem of a word, from Snowball."""

from functools import lru_cache

_STEMMERS = {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "eo": "esperanto",
    "es": "spanish",
    "et": "estonian",
    "eu": "basque",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "ga": "irish",
    "hi": "hindi",
    "hu": "hungarian",
    "hy": "armenian",
    "id": "indonesian",
    "it": "italian",
    "lt": "lithuanian",
    "ne": "nepali",
    "nl": "dutch",
    "nn": "norwegian",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "st": "sesotho",
    "sv": "swedish",
    "ta": "tamil",
    "tr": "turkish",
    "uk": "ukrainian",
}
_LONGEST_WORD = 40
_LETTERS_WITHOUT_A_STEMMER = 4


def has_stemmer(language: str) -> bool:
    return language in _STEMMERS


def stem(word: str, language: str) -> str:
    """In a language that Snowball lacks, a word's first letters stand for it."""
    if language not in _STEMMERS:
        return word[:_LETTERS_WITHOUT_A_STEMMER]
    return _stem(word[:_LONGEST_WORD], language)


@lru_cache(8192)
def _stem(word: str, language: str) -> str:
    # Importing it loads every language, which would slow the start.
    import snowballstemmer

    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer(_STEMMERS[language]).stemWord(word))
