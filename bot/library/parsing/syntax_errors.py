"""Why a text is not JSON, in words that say what to change."""

import json


def cause(error: json.JSONDecodeError) -> str:
    here = error.doc[error.pos : error.pos + 1]
    line = error.doc[error.pos - error.colno + 1 :].partition("\n")[0]
    runs_on = error.msg.startswith(("Invalid control", "Unterminated"))
    causes = (
        (not here, "the file ends too soon. It was cut off, or a closing bracket is missing."),
        (
            here in "“”„‘’«»" or (runs_on and line.rstrip(" ,").endswith("”")),
            'there are curly quotes, as a word processor writes them. Put straight ones (") around keys and texts.',
        ),
        (here == "\t", "a text holds a tab. Write it as \\t."),
        (runs_on and here in '\n"', "a text has no closing quote on its line. Write a line break inside it as \\n."),
        (not here.isprintable(), f"there is an invisible character, U+{ord(here or ' '):04X}. Delete it."),
        (error.msg.startswith("Invalid \\"), "a backslash inside a text must be doubled: \\\\."),
        (here == "'", "keys and texts need double quotes, not single ones."),
        (here == "`", "remove the ``` lines around the JSON."),
        (error.msg == "Extra data", "more follows the closing bracket. A file holds one object or one list."),
        ("':'" in error.msg, "a colon is missing after the key."),
        ("','" in error.msg and here in "]}", "this bracket does not match the one that it closes."),
        ("','" in error.msg, 'a comma is missing before this, or a quote inside a text needs a backslash: \\".'),
        ("property name" in error.msg, "a key in double quotes belongs here."),
    )
    return next(
        (words for holds, words in causes if holds),
        "a value belongs here: a text in double quotes, a number, true, false, null, a list or an object.",
    )
