"""A picture on a card."""

import io

import discord
from discord import ui

from bot.table.facades.posts import Picture
from cogs.ui.cards import Card
from cogs.ui.widgets import panel

_MOST_COMPONENTS = 40


def _name(picture: Picture) -> str:
    return f"scene-{picture.id}.jpg"


def with_picture(card: Card, picture: Picture) -> Card:
    """Under the heading. A card that has no component to spare gets it once its vote has closed."""
    [box] = card[0].children
    assert isinstance(box, ui.Container)
    if card[0].total_children_count >= _MOST_COMPONENTS:
        return card
    heading, *rest = box.children
    item = discord.MediaGalleryItem(f"attachment://{_name(picture)}", description=picture.alt)
    colour = box.accent_colour
    return [panel(heading, ui.MediaGallery(item), *rest, accent=int(colour or 0)), *card[1:]]


def files_for(view: ui.LayoutView, picture: Picture | None) -> list[discord.File]:
    """Sent with every edit, since Discord does not promise that a component can name a file from an earlier one."""
    if picture and any(isinstance(item, ui.MediaGallery) for item in view.walk_children()):
        return [discord.File(io.BytesIO(picture.data), _name(picture))]
    return []
