"""How the JSON that earlier releases stored becomes the next format's. The database and saves share these steps.

A step works on plain data with its own constants, and imports nothing from the rest of the bot. It leaves checking to
today's models, and it never changes once it is released. A field that has a default may be absent.
"""

from typing import Any

Json = dict[str, Any]
