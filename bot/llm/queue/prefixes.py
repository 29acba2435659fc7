"""Prompts measured in characters, which is close enough to tell what a cache holds and to cut a prompt into steps."""

from os.path import commonprefix

from bot.narrator.request import Message

Prompt = tuple[Message, ...]


def length(prompt: Prompt) -> int:
    return sum(len(message.content) for message in prompt)


def shared(one: Prompt, other: Prompt) -> int:
    """How far two prompts run together."""
    total = 0
    for mine, theirs in zip(one, other, strict=False):
        if mine != theirs:
            same_role = mine.role == theirs.role
            return total + (len(commonprefix([mine.content, theirs.content])) if same_role else 0)  # noqa: RUF071
        total += len(mine.content)
    return total


def beginning(prompt: Prompt, characters: int) -> Prompt:
    for index, message in enumerate(prompt):
        if characters <= len(message.content):
            return (*prompt[:index], message._replace(content=message.content[:characters]))
        characters -= len(message.content)
    return prompt
