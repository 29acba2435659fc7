"""Games and turns as database 8 and save 2 hold them.

There an aside is one of eight kinds and says what was done in a sentence, a character has no id, and a ruling leaves
its amount to the action's words. Items are labels, which today's models still read.
"""

import re

from bot.old_formats import Json

_REGARD = {"hostile": -2, "wary": -1, "neutral": 0, "friendly": 1, "devoted": 2}
_NUMBER_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve",
    "ein/eine/einen zwei drei vier fünf sechs sieben acht neun zehn - zwölf",
    "un/une deux trois quatre cinq six - huit neuf dix onze douze",
    "un/una - tres cuatro cinco seis siete ocho nueve diez - doce",
    "um/uma dois/duas três quatro cinco seis sete oito nove dez onze doze",
    "uno/una - tre quattro cinque sei sette - nove dieci undici dodici",
    "один/одна/одну два/две три четыре пять шесть семь восемь девять десять одиннадцать двенадцать",
)
_NUMBERS = {
    word: number
    for words in _NUMBER_WORDS
    for number, forms in enumerate(words.split(), 1)
    for word in forms.split("/")
}


def game(old: Json, scenario: Json, head: Json) -> Json:
    """`head` is its last turn, or empty in a lobby."""
    heroes = [seat["hero"]["name"] for seat in old.get("seats", ()) if seat.get("hero")]
    new = old | {"asides": [aside(each, heroes) for each in old.get("asides", ())]}
    if ballot := old.get("ballot"):
        goals = (scenario.get("scenes") or [{}])[head["state"].get("scene", 0)].get("goals", ())
        new["ballot"] = ballot | {"options": [_option(each, heroes, goals) for each in ballot["options"]]}
    if telling := old.get("telling"):
        new["telling"] = telling | {"plan": _plan(telling["plan"])}
    return new


def turn(old: Json) -> Json:
    return old | {"plan": _plan(old["plan"]), "state": _state(old["state"])}


def _plan(old: Json) -> Json:
    heroes = [hero["name"] for hero in old.get("party", ())]
    return old | {
        "asides": [aside(each, heroes) for each in old.get("asides", ())],
        "acts": [act | {"option": _option(act["option"], heroes, [])} for act in old.get("acts", ())],
        "state": _state(old["state"]),
    }


def _state(old: Json) -> Json:
    here, scene = old.get("location"), old.get("scene", 0)
    people = [
        each
        | {
            "id": each["name"].casefold(),
            "at": ((here if each.get("scene", 0) == scene else each.get("place")) or "").casefold(),
        }
        for each in old.get("people", ())
    ]
    names = {
        name.casefold(): name for name in [*(name for route in old.get("routes", ()) for name in route), here] if name
    }
    places = [{"id": key, "name": name, "visited": True} for key, name in names.items()]
    new = {name: value for name, value in old.items() if name not in ("tried", "people", "moves_used")}
    return new | {"places": places, "characters": people, "signatures_used": old.get("moves_used", {})}


def _option(old: Json, heroes: list[str], goals: list[Json]) -> Json:
    if not (ruling := old.get("ruling")):
        return old
    new = {name: value for name, value in ruling.items() if name not in ("gift", "obstacle")}
    if ruling.get("spends") and (held := ruling.get("uses")):
        text, way = old["text"].casefold(), ruling.get("way")
        asked = goals[ruling["goal"] - 1]["ways"][way].get("uses") if goals and way is not None else None
        amount = (_count(asked) or _count(held) or 1) if asked else _number_before(held, text)
        named = [hero for hero in heroes if ruling.get("gift") and hero.casefold() in text]
        to = min(named, key=lambda hero: text.find(hero.casefold()), default=None)
        new |= {"amount": min(amount, _count(held) or 1), "to": to}
    return old | {"ruling": new | {"objection": ruling.get("obstacle")}}


def _number(word: str) -> int:
    return int(word) if word.isdecimal() and len(word) < 10 else _NUMBERS.get(word, 0)


def _words(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d]+", text.casefold())


def _count(label: str) -> int:
    """0 where the label gives none."""
    first, *rest = _words(label) or [""]
    return _number(first) or _number("".join(word for word in rest[-2:] if word.isdecimal()))


def _number_before(label: str, action: str) -> int:
    stems = {word[:4] for word in _words(label) if len(word) > 2 and not _number(word)}
    words = [word for word in _words(action) if word not in ("of", "my", "our", "these", "those")]
    before = (words[max(0, at - 2) : at] for at, word in enumerate(words) if word[:4] in stems)
    return next((_number(word) for pair in before for word in reversed(pair) if _number(word)), 1)


def aside(old: Json, heroes: list[str]) -> Json:
    kind, deed, effects = old["kind"], old.get("deed", "")[:-1], old.get("effects", [])
    new: Json = {name: old[name] for name in ("kind", "by", "hero", "said") if name in old}
    support, first = old.get("support") or {}, effects[0] if effects else {}
    match kind:
        case "give":
            return new | {"item": first["give"], "to": first["to"]}
        case "spend":
            return new | {"item": first["lose"], "spender": _doer(deed, " spent ")}
        case "use":
            what = deed.partition(" used ")[2]
            item, _, on = what.rpartition(" on ")
            item, on = (item, on) if on in heroes or first.get("lose") == item else (what, None)
            user = _doer(deed, " used ")
            return new | {"item": item, "user": user, "on": on, "used_up": bool(effects), "effects": effects[1:]}
        case "help":
            return new | {"friend": support.get("friend")}
        case "signature":
            healed = first.get("cure") or first.get("hero")
            name = deed.removeprefix(f"{old['hero']} used ").removesuffix(f" on {healed}" if healed else "")
            does = support.get("kind") or ("heal" if healed else "reveal")
            return new | {"name": name, "does": does, "friend": healed or support.get("friend"), "effects": effects}
        case "talk":
            listener, regard = old["listener"], [effect for effect in effects if "regard" in effect]
            return new | {"who": listener.casefold(), "listener": listener, "answer": old["answer"], "effects": regard}
        case "correction":
            return new | _correction(deed, effects[-1])
    return new


def _doer(deed: str, verb: str) -> str | None:
    return None if (name := deed.partition(verb)[0]) == "The party" else name


def _correction(deed: str, effect: Json) -> Json:
    last_word = deed.rpartition(" ")[2]
    match effect:
        case {"gain": item}:
            return {"kind": "add", "item": item, "hero": effect.get("hero")}
        case {"lose": item}:
            return {"kind": "remove", "item": item}
        case {"heal": _, "hero": hero} | {"harm": _, "hero": hero}:
            return {"kind": "health", "hero": hero, "health": int(last_word)}
        case {"cure": hero} | {"condition": _, "hero": hero}:
            return {"kind": "condition", "hero": hero, "condition": effect.get("condition")}
        case {"meet": name}:
            return {"kind": "person", "name": name, "about": effect.get("about")}
        case {"depart": name}:
            return {"kind": "gone", "who": name.casefold(), "name": name}
        case {"regard": name}:
            return {"kind": "regard", "who": name.casefold(), "name": name, "regard": _REGARD[last_word]}
        case {"move": place}:
            return {"kind": "place", "place": place}
    text, _, reading = deed.removeprefix("“").rpartition("” is at ")
    done, steps = map(int, reading.split(" of "))
    return {"kind": "goal", "goal": effect.get("goal", 1), "text": text or ".", "done": done, "steps": steps}


def sequel_vote(game: Json, before: Json | None) -> Json:
    """`before` is the adventure that it follows, if that is still stored."""
    if not game.get("interlude"):
        return game
    interlude = dict(game["interlude"])
    hooks, votes, deadline, chosen, voters = (
        interlude.pop(field) for field in ("hooks", "votes", "deadline", "chosen", "voters")
    )

    def option(hook: Json) -> Json:
        if author := hook["author"]:
            return {"id": f"w{author['id']}", "kind": "written", "text": hook["text"], "author": author}
        return {"id": str(hooks.index(hook) + 1), "text": hook["text"]}

    seated = {seat["player"]["id"] for seat in game["seats"]}
    # The votes of those who had left were kept, and not counted.
    cast = {str(each["player"]["id"]): option(each["hook"])["id"] for each in votes if each["player"]["id"] in seated}
    # Only their number was stored. The roster begins with those who were at the table.
    played = [seat for seat in before["seats"] if not seat["benched"]] if before else game["roster"][:voters]
    ballot = {
        "options": [option(hook) for hook in hooks],
        "expected": [each["player"]["id"] for each in played if each["player"]["id"] not in game["barred"]],
        "votes": cast,
        "deadline": deadline if cast else None,
    }
    interlude |= {"proposed": any(not hook["author"] for hook in hooks), "chosen": chosen and option(chosen)}
    return game | {"interlude": interlude, "ballot": ballot}
