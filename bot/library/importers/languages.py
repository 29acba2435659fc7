"""The few words that an import has to supply, in the language of the file. They are model-written."""

from typing import NamedTuple

from bot.narrator.text import language_of


class Language(NamedTuple):
    name: str | None
    player: str = "Alex"
    weekday: str = "…"
    opening: str = ""


ENGLISH = Language(
    None, "Traveller", "Friday", "You arrive at dusk, with the road behind you and voices somewhere ahead."
)
_WORDED = {
    "en": ENGLISH,
    "de": Language(
        "German",
        "Alex",
        "Freitag",
        "Du kommst in der Dämmerung an. Hinter dir liegt die Straße, und vor dir hörst du Stimmen.",
    ),
    "es": Language(
        "Spanish", "Viajero", "viernes", "Llegas al anochecer, con el camino a tu espalda y unas voces más adelante."
    ),
    "fr": Language(
        "French",
        "Voyageur",
        "vendredi",
        "Vous arrivez au crépuscule, la route derrière vous et des voix quelque part devant.",
    ),
    "it": Language(
        "Italian", "Viandante", "venerdì", "Arrivi al tramonto, con la strada alle spalle e delle voci più avanti."
    ),
    "ja": Language(
        "Japanese",
        "旅人",
        "金曜日",
        "夕暮れどき、あなたはたどり着いた。背後には来た道が続き、前方からは人の声が聞こえる。",
    ),
    "ko": Language(
        "Korean",
        "나그네",
        "금요일",
        "해 질 무렵, 당신은 도착한다. 등 뒤로는 걸어온 길이 이어지고, 앞쪽에서는 목소리가 들려온다.",
    ),
    "pl": Language(
        "Polish", "Wędrowiec", "piątek", "Przybywasz o zmierzchu. Za tobą droga, a gdzieś przed tobą słychać głosy."
    ),
    "pt": Language(
        "Portuguese",
        "Viajante",
        "sexta-feira",
        "Você chega ao anoitecer, com a estrada às suas costas e vozes mais adiante.",
    ),
    "ru": Language(
        "Russian",
        "Путник",
        "пятница",
        "Вы приходите в сумерках. Дорога осталась позади, а где-то впереди слышны голоса.",
    ),
    "uk": Language(
        "Ukrainian",
        "Мандрівник",
        "п’ятниця",
        "Ви приходите в сутінках. Дорога лишилася позаду, а десь попереду чути голоси.",
    ),
    "zh": Language("Chinese", "旅人", "星期五", "黄昏时分，你来到了这里。身后是来时的路，前方隐约传来人声。"),
}
_NAMED = {
    "ar": "Arabic", "bg": "Bulgarian", "ca": "Catalan", "cs": "Czech", "da": "Danish", "el": "Greek", "fa": "Persian",
    "fi": "Finnish", "he": "Hebrew", "hi": "Hindi", "hr": "Croatian", "hu": "Hungarian", "id": "Indonesian",
    "nl": "Dutch", "no": "Norwegian", "ro": "Romanian", "sk": "Slovak", "sr": "Serbian", "sv": "Swedish", "th": "Thai",
    "tr": "Turkish", "vi": "Vietnamese",
}  # fmt: skip


def language_for(greeting: str, rest: str) -> Language:
    """The greeting's language. A short one is easily taken for a relative, so the rest gives a second opinion."""
    code = language_of(greeting) if greeting else None
    if code is None or code not in _WORDED or (code == "en" and len(greeting) < 30):
        both = language_of(f"{greeting[:500]} {rest}")
        code = both if code is None or both != "en" else code
    return _WORDED.get(code) or Language(_NAMED.get(code))
