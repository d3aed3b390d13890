import re
import subprocess
import sys
from pathlib import Path

import isoecs
import isoecs.systems

REHEARSE = """
import gc
from numba.core.dispatcher import Dispatcher
from isoecs.app.rehearsal import PARTS

for part in PARTS.values():
    part()
reached = [each for each in gc.get_objects() if isinstance(each, Dispatcher) and each.signatures]
for each in reached:  # one that comes from the cache brings those that it calls with it
    function = each.py_func
    print(function.__module__, function.__name__)
    called = map(function.__globals__.get, function.__code__.co_names)
    reached += [other for other in called if isinstance(other, Dispatcher) and other not in reached]
"""


def rehearse():
    return subprocess.run([sys.executable, "-P", "-c", REHEARSE], capture_output=True, text=True, check=True)


def kernels():
    for package in (isoecs, isoecs.systems):
        folder = Path(package.__file__).parent
        for path in folder.rglob("*.py"):
            module = ".".join([package.__name__, *path.relative_to(folder).with_suffix("").parts])
            for name in re.findall(r"^@(?:fixed_)?kernel\ndef (\w+)", path.read_text(), re.MULTILINE):
                yield f"{module} {name}"


def test_the_rehearsal_uses_every_kernel_but_the_bakers():
    assert len(written := set(kernels())) > 50
    assert written - set(rehearse().stdout.splitlines()) == {"isoecs.meshes.sky _add_light"}


def test_a_warm_start_compiles_nothing():
    rehearse()
    assert rehearse().stderr == ""


CALL_A_KEPT_KERNEL = """
import numba, numpy as np
from isoecs.render.signatures import sign_records

table, (direct, linked) = np.arange(6, dtype=np.uint64).reshape(3, 2), np.zeros((2, 3), np.uint64)
sign_records(table, direct)
numba.njit(lambda table, keys: sign_records(table, keys))(table, linked)
print(sum(sign_records.stats.cache_hits.values()), len(set(linked)), (direct == linked).all())
"""


def test_a_kernel_that_comes_from_disk_can_be_linked_into_a_new_one():
    runs = [
        subprocess.check_output([sys.executable, "-P", "-c", CALL_A_KEPT_KERNEL], text=True) for _ in range(2)
    ]
    assert runs[1].split() == ["1", "3", "True"]
