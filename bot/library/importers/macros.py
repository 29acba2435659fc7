"""Filling in {{macros}} and ${placeholders} once, as they would stand when a chat begins."""

import operator
import re
from collections.abc import Callable

from bot.library.importers.languages import ENGLISH
from bot.library.parsing.jsonc import whole_number
from bot.narrator.quoting import quote

_DEEPEST = 20
_TOKEN = re.compile(r"(\{\{(?!\{)|\}\})")
_OLD_NAME = re.compile(r"<(bot|char|user)>", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\$\{([^{}]*+)\}")
_CONTENTS = re.compile(r"\A\s*+%\{([^{}]*+)\}")
_NOVELAI = re.compile(r"(?:\d++#)?([^\[\]]*+)(?:\[([^\[\]]*+)\])?(.*)", re.DOTALL)
_OWN_NAME = re.compile(r"^\d*name\W*$|(?:character|your|player)(?:'s)?[ ._]?(?:first |full )?name", re.IGNORECASE)
_CALL = re.compile(r"\s*+([#/:]?\w*+)[\s:]?:?(.*)", re.DOTALL)
_DICE = re.compile(r"(?:(\d{0,4})d)?(\d{1,6})([+-]\d{1,6})?")
_COMPARISON = re.compile(r"([<>!=]=|[<>=]|::is(?:not)?::)")
_COMPARE: dict[str, Callable[[int, int], bool]] = {
    ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le,
}  # fmt: skip
_TESTS = {"equal": "==", "not_equal": "!=", "notequal": "!=", "greater": ">", "less": "<"}
_FIXED = {
    "time": "18:00", "isotime": "18:00", "date": "2025-10-03", "isodate": "2025-10-03",
    "sub": "they", "obj": "them", "poss": "their", "poss_p": "theirs", "ref": "themselves",
}  # fmt: skip
# Stands for what has no value. The text has lost its own control characters by now.
_GAP = "\x02"
_GAP_IN_A_SENTENCE = re.compile(r"(?<=[\w,] )\x02++(?=[ ,.!?])")


class Macros:
    def __init__(self, note: Callable[[str, str], None], spend: Callable[[int], None]) -> None:
        self.character = "the narrator"
        self.language = ENGLISH
        self.names_player = self.asks = False
        self._note, self._spend = note, spend
        self._variables: dict[str, str] = {}
        self._answers: dict[str, str] = {}

    def fill(self, text: str) -> str:
        if contents := _CONTENTS.match(text):  # NovelAI can declare its placeholders before the prompt.
            for line in filter(str.strip, contents[1].splitlines()):
                self._answer(line)
            text = text[contents.end() :]
        text = _PLACEHOLDER.sub(lambda found: self._counted(self._answer(found[1])), _OLD_NAME.sub(r"{{\1}}", text))
        if "{{" not in text:
            return text
        open_macros: list[list[str]] = [[]]
        branches: list[bool | None] = []  # None where an outer branch was not taken.
        for token in _TOKEN.split(text):
            live = not branches or bool(branches[-1])
            if token == "{{" and len(open_macros) <= _DEEPEST:
                open_macros.append([])
                continue
            if token == "}}" and len(open_macros) > 1:
                call = "".join(open_macros.pop())
                token = "" if self._branch(call, branches, live) or not live else self._counted(self._value(call))
            if live or len(open_macros) > 1:
                open_macros[-1].append(token)
        return _GAP_IN_A_SENTENCE.sub("…", "{{".join(map("".join, open_macros))).replace(_GAP, "")

    def _counted(self, value: str) -> str:
        """Counts a value against the file's limit, since a variable that doubles itself would fill the memory."""
        self._spend(len(value))
        return value

    def _branch(self, call: str, branches: list[bool | None], live: bool) -> bool:
        """Follows a macro that opens, turns or closes a condition. False for any other."""
        name, argument = _parts(call)
        if name in ("#if", "if", "#if_pure", "#when", "#unless"):
            branches.append(self._holds(argument) != (name == "#unless") if live else None)
            self._note("Where the text depends on a condition, the branch that holds at the start was taken", "")
        elif name in ("else", ":else") and branches:
            taken, (word, condition) = branches[-1], _parts(argument)
            branches[-1] = (word != "if" or self._holds(condition)) if taken is False else None
        elif name in ("/", "/if", "/if_pure", "/when", "/unless") and not argument:
            del branches[-1:]
        else:
            return False
        return True

    def _holds(self, condition: str) -> bool:
        left, *rest = (self._operand(part) for part in _COMPARISON.split(condition, maxsplit=1))
        if not rest:
            negated = left.startswith("!")
            return (self._operand(left.removeprefix("!")).lower() in ("", "0", "false", "off", "null")) == negated
        sign, right = rest
        if sign in _COMPARE:
            return _COMPARE[sign](_number(left), _number(right))
        return ((left or "0") == (right or "0")) != (sign in ("!=", "::isnot::"))

    def _operand(self, text: str) -> str:
        text = text.replace(_GAP, "").strip(" \"'")
        return self._variables.get(text[1:], "") if text.startswith((".", "$")) else text

    def _player(self) -> str:
        self.names_player = True
        self._note(f'The player is called "{self.language.player}" where the file asks for a name', "")
        return self.language.player

    def _value(self, call: str) -> str:
        name, argument = _parts(call)
        variable, _, given = argument.partition("::")
        match name:
            case "char" | "bot" | "charifnotgroup":
                return self.character
            case "user":
                return self._player()
            case "random" | "pick" if argument:
                self._note("Where the file picks at random, the first choice was taken", "")
                return variable if "::" in argument else argument.split(",")[0]
            case "roll" | "dice" if dice := _DICE.fullmatch(argument.lower().replace(" ", "")):
                self._note("Dice in the text were given their average", "")
                return str(int(dice[1] or 1) * (int(dice[2]) + 1) // 2 + int(dice[3] or 0))
            case "setvar" | "setglobalvar" | "setdefaultvar":
                self._variables[variable] = given
                self._note("Variables keep the values that they start with", "")
                return ""
            case "addvar" | "addglobalvar":
                self._variables[variable] = str(_number(self._variables.get(variable, "")) + _number(given))
                return ""
            case "getvar" | "getglobalvar" if variable in self._variables:
                return self._variables[variable] or _GAP
            case "" if call.strip().startswith("?"):
                return str(int(self._holds(call.strip()[1:])))
            case _ if name in _TESTS:
                return str(int(self._holds(f"{variable}{_TESTS[name]}{given}")))
            case _ if name in _FIXED or name == "weekday":
                self._note("Placeholders that were given a fixed value", quote("{{" + name + "}}"))
                return _FIXED.get(name, self.language.weekday)
            case "newline" | "br":
                return "\n"
            case "" if call.lower() in ("[input]", "[output]", "[system]"):
                return "\n"
            case "original" | "trim" | "noop":
                return ""
        self._note("Placeholders and comments that were removed", quote("{{" + call[:80] + "}}"))
        return "" if name in ("/", "comment", "hidden_key") else _GAP

    def _answer(self, placeholder: str) -> str:
        """What fills a placeholder. NovelAI writes `1#id[default]title:description`, and AI Dungeon a question."""
        parts = _NOVELAI.fullmatch(placeholder.strip())
        assert parts is not None
        default, title = parts[2], parts[3].partition(":")[0].strip()
        # A story that asks without any words is taken to ask the usual thing.
        name = parts[1].strip() or title or default or "name"
        if default:
            self._answers[name] = default
            self._note("Questions that were given their default answer", quote(title or name))
        elif name not in self._answers:
            if _OWN_NAME.search(name) or _OWN_NAME.search(title):
                self._answers[name] = self._player()
            else:
                self._answers[name], self.asks = f"[{(title or name).removeprefix('character.')}]", True
                self._note("Questions left in brackets, for the players to answer as they play", quote(title or name))
        return self._answers[name]


def _parts(call: str) -> tuple[str, str]:
    parts = _CALL.fullmatch(call)
    assert parts is not None
    return parts[1].lower(), parts[2].strip()


def _number(text: str) -> int:
    return whole_number(text.strip()) or 0
