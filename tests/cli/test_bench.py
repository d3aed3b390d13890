from typer.testing import CliRunner

from isoecs.cli import commands


def test_bench_prints_a_row_for_each_scene_asked_for():
    result = CliRunner().invoke(
        commands, ["bench", "village", "night", "--frames", "10", "--size", "320", "256"]
    )
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["scene", "village", "night"]


def test_bench_suggests_a_scene():
    assert 'did you mean "crowd"' in str(CliRunner().invoke(commands, ["bench", "crwd"]).exception)
