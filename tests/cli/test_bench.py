import pytest

from isoecs.cli import run
from isoecs.errors import InvalidValueError


def test_bench_prints_a_row_for_each_scene_asked_for(capsys):
    run(["bench", "village", "--frames", "10", "night", "--size", "320", "256"])
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["scene", "village", "night"]


def test_bench_suggests_a_scene():
    with pytest.raises(InvalidValueError, match='did you mean "crowd"'):
        run(["bench", "crwd"])
