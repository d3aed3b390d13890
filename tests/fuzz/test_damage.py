"""A damaged file is either accepted or refused with a clear error that names it."""

import pytest
from fuzzing import KINDS, trial

SEEDS = range(30)


@pytest.mark.parametrize("kind", KINDS)
def test_damage_ends_in_success_or_a_clear_error(tmp_path, kind):
    assert trial(kind, None, tmp_path / "sound")
    accepted = [trial(kind, seed, tmp_path / f"seed{seed}") for seed in SEEDS]
    assert not all(accepted)
