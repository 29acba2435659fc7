"""A campaign's lobby: the vote on the next adventure, its writing, and who is still to come."""

from typing import Any

from discord import ButtonStyle, ui

from bot.view.views import CampaignView, HookView, InterludeView, LobbyView
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, button, pages, row, small, text, vote_button

_A_ROW = 5


def place(campaign: CampaignView) -> str:
    return f"{plain(campaign.title)}, adventure {campaign.number}"


def hosting(lobby: LobbyView) -> str:
    return plain(f"{lobby.stand_in} stands in for {lobby.host}" if lobby.stand_in else f"{lobby.host} hosts")


def waiting(campaign: CampaignView) -> str | None:
    heroes = ", ".join(f"{player} ({hero})" for hero, player in campaign.waiting)
    return small(heroes and f"Not back yet: {plain(heroes)}")


def advance_button(campaign: CampaignView, route: Route) -> list[ui.Button[Any]]:
    return [button("Level up", route.to("advances"))] if campaign.has_advances else []


def _hook(number: int, hook: HookView) -> str:
    about = [hook.author and f"from {hook.author}", hook.voters and f"✓ {', '.join(hook.voters)}"]
    caption = small(plain(" · ".join(str(each) for each in about if each)))
    return "\n".join(filter(None, [f"**{number}** · {plain(hook.text)}", caption]))


def _ballot(view: InterludeView, route: Route) -> list[Item]:
    votes = [
        vote_button(str(number), len(hook.voters), route.to("hook", hook.key))
        for number, hook in enumerate(view.hooks, 1)
    ]
    if view.deadline:
        status = f"Closes <t:{round(view.deadline)}:R>, or when everyone has voted."
    elif view.stage == "proposing":
        status = "The narrator is thinking of what comes next…"
    else:
        status = "Everyone votes. Press a number to vote and join."
    close = [button("Close the vote", route.to("close_hooks"))] if view.deadline else []
    return [
        text("**What happens next?**"),
        text("\n\n".join([*(_hook(*each) for each in enumerate(view.hooks, 1)), f"-# {status}"])),
        *(row(*votes[start : start + _A_ROW]) for start in range(0, len(votes), _A_ROW)),
        row(button("An idea of my own…", route.to("hook_form")), *close),
    ]


def _writing(view: InterludeView, route: Route) -> list[Item]:
    chosen, bar = plain(view.chosen or ""), "🟧" * view.done + "⬛" * (view.parts - view.done)
    if view.error is None:
        return [text(chosen, bar, small(f"{view.doing}… This can take some minutes."))]
    retry = button("Try again", route.to("write_on"), ButtonStyle.primary)
    return [text(chosen, bar, f"⚠️ {plain(view.error)}"), row(retry, button("Vote again", route.to("hooks_again")))]


def interlude(lobby: LobbyView, campaign: CampaignView, view: InterludeView, seats: list[str]) -> list[ui.LayoutView]:
    route, heading, accent = Route("", lobby.frame.game), f"## {place(campaign)}", int(lobby.frame.accent[1:], 16)
    if not lobby.open:
        return pages(heading, "", [text(*(small(plain(note)) for note in lobby.frame.notes), small("Closed"))], accent)
    left = view.left_behind and f"Too much to carry, and left behind: {plain(', '.join(view.left_behind))}"
    join = button("Join", route.to("join"), ButtonStyle.primary)
    tail = [
        *(_writing(view, route) if view.chosen else _ballot(view, route)),
        ui.Separator(),
        text(*seats, waiting(campaign), small(left or None), small(f"{hosting(lobby)}.")),
        row(join, *advance_button(campaign, route), button("More", route.to("more"))),
    ]
    return pages(heading, "", tail, accent)
