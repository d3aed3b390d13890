import subprocess
import sys

PLAY = """
from isoecs.app.rehearsal import rehearse
from isoecs.render import composite, decals, listing, post, raster, stencil

rehearse()
print([len(getattr(each, "__wrapped__", each).signatures) for each in (
    composite._bind, decals._bind, listing._list, post._bind, raster._bind, stencil._bind
)])
"""


def test_the_rehearsal_uses_every_pixel_kernel():
    result = subprocess.run([sys.executable, "-P", "-c", PLAY], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "[1, 1, 1, 1, 1, 1]"


def test_the_rehearsal_uses_every_kernel_of_the_physics():
    script = """
from isoecs.app.rehearsal import rehearse
from isoecs.physics import casting, flight, moving, settling

rehearse()
for module in (casting, flight, moving, settling):
    for name, each in vars(module).items():
        if getattr(each, "signatures", None) == [] and not each.targetoptions.get("forceinline"):
            print(name)
"""
    result = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout == ""


def test_the_rehearsal_uses_the_kernels_that_make_stamps():
    script = """
from isoecs.app.rehearsal import rehearse
from isoecs.meshes import batch
from isoecs.render import mesh_volumes, scaling

rehearse()
print([len(each.signatures) for each in (batch._bound, batch._bind, mesh_volumes.build, scaling._bind)])
"""
    result = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "[1, 1, 1, 1]"


def test_a_warm_start_compiles_nothing():
    subprocess.run([sys.executable, "-P", "-c", PLAY], capture_output=True, check=True)
    again = subprocess.run([sys.executable, "-P", "-c", PLAY], capture_output=True, text=True, check=True)
    assert again.stderr == ""
