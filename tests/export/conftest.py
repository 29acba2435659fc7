from tests.support.table_fixture import table_fixture

__all__ = ["table_fixture"]
