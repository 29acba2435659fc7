"""What import-linter cannot see: a front end reaching through a table."""

import ast
from pathlib import Path

ROOT = Path(__file__).parent.parent
BEHIND_THE_FACADES = {"services", "store", "queue", "turn_writer", "job", "lock", "commit", "reload"}


def test_front_ends_only_send_moves_and_draw_views():
    files = [*(ROOT / "cogs").rglob("*.py"), *(ROOT / "bot" / "terminal").rglob("*.py")]
    reached = [
        f"{file.relative_to(ROOT)}:{node.lineno}"
        for file in files
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Attribute)
        and (node.attr in BEHIND_THE_FACADES or ast.unparse(node).endswith("table.change"))
    ]
    assert files
    assert reached == []
