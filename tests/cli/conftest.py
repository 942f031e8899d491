import pytest

from hopkit.cli.main import run_command


@pytest.fixture
def hopkit(capfd):
    def hopkit(*arguments, status=0):
        assert run_command([str(argument) for argument in arguments]) == status
        return capfd.readouterr()

    return hopkit
