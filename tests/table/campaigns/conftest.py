import pytest

from tests.support.table_fixture import table_fixture  # noqa: F401
from tests.table.campaigns.stories import campaign_model


@pytest.fixture
def tables(table_fixture, script):  # noqa: F811
    script.answer = campaign_model()
    return table_fixture.tables
