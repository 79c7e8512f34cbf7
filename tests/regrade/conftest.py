import pytest
from regrade.picnic import Picnic


@pytest.fixture
def picnic(tmp_path, cli):
    return Picnic(tmp_path, cli)
