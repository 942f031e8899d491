import pytest

from tests.support import python

FILES = {
    "__init__.py": "",
    "constants.py": "OFFSET = 1\n",
    "deep.py": "from hopkit.engine.compiler import inline\n@inline\ndef base():\n    return 100\n",
    "helper.py": (
        "from hopkit.engine.compiler import inline\nfrom toy.deep import base\n"
        "@inline\ndef helper():\n    return base() + 10\n"
    ),
    "top.py": (
        "from hopkit.engine.compiler import loop\nfrom toy.constants import OFFSET\n"
        "from toy.helper import helper\n@loop\ndef top():\n    return helper() + OFFSET\n"
    ),
}
CALL = "from toy.top import top; print(top(), sum(top.stats.cache_hits.values()))"


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, source in FILES.items():
        (tmp_path / "toy" / name).write_text(source)
    return tmp_path


def call(folder, code=CALL, **environment):
    usual = {"NUMBA_CACHE_DIR": str(folder / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    return python(code, cwd=folder, **usual | environment)


def test_an_edit_at_any_remove_compiles_again(toy):
    assert [call(toy), call(toy)] == ["111 0", "111 1"]
    (toy / "toy/deep.py").write_text(FILES["deep.py"].replace("100", "200"))
    assert call(toy) == "211 0"
    (toy / "toy/constants.py").write_text("OFFSET = 2\n")
    assert [call(toy), call(toy)] == ["212 0", "212 1"]


def test_an_edit_between_import_and_first_call_does_not_poison_the_cache(toy):
    edit = "import toy.top, pathlib; f = pathlib.Path('toy/deep.py'); "
    edit += "f.write_text(f.read_text().replace('100', '300')); "
    assert [call(toy, edit + CALL), call(toy)] == ["111 0", "311 0"]


def test_a_modules_state_does_not_compile_again(toy):
    assert [call(toy), call(toy, "import toy.helper; toy.helper.n_calls = 3; " + CALL)] == [
        "111 0",
        "111 1",
    ]


def test_bounds_checked_code_is_cached_apart(toy):
    assert [call(toy, NUMBA_BOUNDSCHECK=flag) for flag in "010"] == ["111 0", "111 0", "111 1"]


def test_a_damaged_entry_is_replaced(toy):
    call(toy)
    for entry in (toy / "cache").rglob("*.nb?"):
        entry.write_bytes(b"junk")
    assert [call(toy), call(toy)] == ["111 0", "111 1"]


def test_nowhere_to_write(toy):
    # Files stand where the folders would go, which stops root too.
    (toy / "toy/__pycache__").touch()
    (toy / "blocked").touch()
    nowhere = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(toy / "blocked/x"))
    assert [call(toy, **nowhere), call(toy, **nowhere)] == ["111 0", "111 0"]


def test_a_warm_install_serves_those_who_cannot_write(toy):
    read_only = "import tempfile; tempfile.TemporaryFile = lambda **_: open('/', 'w'); "
    assert [call(toy, x + CALL, NUMBA_CACHE_DIR="") for x in ("", read_only)] == ["111 0", "111 1"]


def test_import_and_help_load_nothing_heavy():
    code = (
        "import sys, hopkit; from hopkit.cli.main import run_command; run_command(['--help']); "
        "run_command(['embed', '--help']); "
        "print(sorted({'numba', 'numpy', 'pandas', 'sklearn'} & set(sys.modules)))"
    )
    assert python(code).endswith("[]")
