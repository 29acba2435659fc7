"""A form for the model to fill in. Its question, its grammar and the parser behind that all come from its blanks."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from bot.library.parsing.quoting import clip, one_line
from bot.narrator import grammar, prose
from bot.narrator.parser import repeats
from bot.narrator.text import escape, sentences, words

Answers = Mapping[str, str]
"""By label. A blank with no usable answer is absent."""

# A name is allowed more words here than the parser accepts. The bound stops a runaway, but a model that meets it glues
# its words together, and would copy that from the history.
_RULES = r"""
name ::= word (" " word){0,9}
word ::= [^\[\]<>()\n ,.!?:;*#"“。、！？]+
phrase ::= [^\[\]<>()\n .!?:;*#"“。！？0-9-] [^\[\]<>()\n.!?:;*#"“。！？]*
line ::= phrase ([:;] [^\[\]<>()\n.!?"“。！？]+)? [.!?。！？]?"""
_AFTERTHOUGHT = re.compile(r"[,;:(–—]| - | (?:that|which|who|where|with) ")
_ECHO = re.compile(r"^[(\[][^)\]]*[)\]][\s:–—-]*")
_LABELLED = re.compile(r"[\s*_#>•-]*+(?:\d{1,2}[.)])?([^:：]{1,40})[:：](.*)")


class Blank(NamedTuple):
    label: str
    hint: str
    characters: int
    """The most that the scenario's field holds."""
    words: int = 0
    """For a name or a phrase, the most words. Otherwise it is written in sentences."""
    sentences: tuple[int, int] = (1, 1)

    @property
    def rule(self) -> str:
        return "name" if self.words else "line" if self.sentences == (1, 1) else grammar.passage(*self.sentences)

    def read(self, text: str) -> str:
        text = prose.finished(_ECHO.sub("", text.replace("**", "").strip(" \n*_`")), cut_off=False)
        if repeats(text, [self.hint]):
            return ""
        if self.words:
            name = one_line(text.partition("\n")[0]).strip('"“”*_`. ')
            shorter = (name, _AFTERTHOUGHT.split(name)[0].strip())
            return next(
                (n for n in shorter if words(n) and len(n) <= self.characters and n.count(" ") < self.words), ""
            )
        if self.sentences[1] == 1:
            return clip(text.partition("\n")[0], self.characters)
        # A model that runs on into the next blank writes it with a label of its own.
        text = prose.sections(text)[0]
        kept = prose.finished(text[: self.characters], cut_off=len(text) > self.characters)
        return "\n".join(map(one_line, kept.split("\n")))


class Form(NamedTuple):
    doing: str
    """What people are told while it is being filled in."""
    task: str
    blanks: tuple[Blank, ...]
    tokens: int
    essential: tuple[str, ...] = ()
    """There is no scenario without these."""

    def question(self, premise: str) -> str:
        """A small model drifts from a premise that it is given only once."""
        lines = [f"{self.task} Reply with these lines:", *(f"{blank.label}: ({blank.hint})" for blank in self.blanks)]
        return escape("\n".join([*lines, f'The premise is "{premise}"']))

    @property
    def grammar(self) -> str:
        lines = ' "\\n" '.join(f"{grammar.literal(f'{blank.label}: ')} {blank.rule}" for blank in self.blanks)
        return f"root ::= {lines}{_RULES}{grammar.PROSE}"

    def read(self, reply: str, *, cut_off: bool = False) -> Answers:
        """Servers drop grammars silently and some have none, so nothing about the reply is trusted."""
        labels = {tuple(words(blank.label)): blank.label for blank in self.blanks}
        found: dict[str, list[str]] = {}
        lines: list[str] = []
        for line in prose.strip_reasoning(reply).splitlines():
            labelled = _LABELLED.match(line)
            head, rest = labelled.groups() if labelled else (line, "")
            if label := labels.get(tuple(words(head))):
                # A model that starts the form again is not allowed to spoil its first answer.
                lines = [rest]
                found.setdefault(label, lines)
            else:
                lines.append(line)
        if cut_off:
            lines[:] = [prose.finished(text, cut_off=True)] if len(sentences(text := "\n".join(lines))) > 1 else []
        answers = {blank.label: blank.read("\n".join(found.get(blank.label, ()))) for blank in self.blanks}
        return {label: answer for label, answer in answers.items() if answer}

    def filled_in(self, answers: Answers) -> str:
        """The reply as it should have been written, so that the model does not learn from its own mistakes."""
        return escape("\n".join(f"{label}: {answer}" for label, answer in answers.items()))
