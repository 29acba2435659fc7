from tests.cli.host import host

__all__ = ["host"]
