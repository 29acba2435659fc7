from tests.table.fireside import fireside

__all__ = ["fireside"]
