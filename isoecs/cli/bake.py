"""isoecs bake: models into sheets."""

import functools
import re
from pathlib import Path
from typing import Literal

from isoecs.cli.parsing import argument, command
from isoecs.cli.progress import bars
from isoecs.errors import ContentError, InvalidValueError


@command(
    argument("models", "OBJ, glTF or GLB files, or folders of them.", Path, nargs="+"),
    argument("-o --output", "The folder to write the sheets into.", Path, required=True, metavar="FOLDER"),
    argument("--facings", "How many ways the model faces.", int),
    argument("--tile", "A tile's width and height, in pixels."),
    argument("--rise", "The pixels that a cell is tall; true if left out.", float),
    argument("--scale", "The cells that one of the model's units is long.", float),
    argument("--up", "The model's up axis: y or z."),
    argument("--fps", "Frames for each second of an animation.", float),
    argument("--supersample", "A pixel takes four times this squared samples.", int),
    argument("--occlusion", "How strongly to paint soft sky light in, 0 to 1.", float),
)
def bake(
    models: list[Path],
    output: Path,
    facings: int = 8,
    tile: str = "64x32",
    rise: float | None = None,
    scale: float = 1.0,
    up: str = "y",
    fps: float = 12.0,
    supersample: int = 3,
    occlusion: float = 0.0,
) -> None:
    """Render models into sprite sheets: every facing and animation, with depth and normal maps."""
    from rich.markup import escape
    from rich.progress import TaskID

    from isoecs import meshes

    if not (size := re.fullmatch(r"(\d+)\s*[x, ]\s*(\d+)", tile.strip().lower())):
        raise InvalidValueError(f'--tile must be a width and a height, such as 64x32, not "{tile}"')
    axes: dict[str, Literal["y", "z"]] = {"y": "y", "z": "z"}
    if up.lower() not in axes:
        raise InvalidValueError(f'--up must be y or z, not "{up}"')

    def show(task: TaskID, done: int, total: int) -> None:
        progress.update(task, completed=done, total=total)

    failures = []
    for name, path in _named(models).items():
        with bars() as progress:
            try:
                sheet = meshes.bake(
                    path,
                    output,
                    name,
                    facings=facings,
                    tile=(int(size[1]), int(size[2])),
                    rise=rise,
                    scale=scale,
                    up=axes[up.lower()],
                    fps=fps,
                    supersample=supersample,
                    occlusion=occlusion,
                    progress=functools.partial(show, progress.add_task(escape(name), total=None)),
                )
            except ContentError as error:  # one broken model does not hold up the rest of a folder
                failures.append(str(error))
                continue
        print(f"{path} -> {sheet}")
    if failures:
        raise ContentError("\n".join(failures))


def _named(models: list[Path]) -> dict[str, Path]:
    """Each model file by the name of its sheet, which keeps the subfolders of a folder."""
    from isoecs.assets.folders import files_below
    from isoecs.assets.models import MODEL_SUFFIXES

    named: dict[str, Path] = {}
    for given in models:
        paths = list(files_below(given, MODEL_SUFFIXES)) if given.is_dir() else [given]
        if not paths:
            raise ContentError(f"{given}: the folder has no OBJ, glTF or GLB files")
        for path in paths:
            name = path.relative_to(given if given.is_dir() else given.parent).with_suffix("").as_posix()
            if named.setdefault(name, path) != path:
                raise ContentError(
                    f'{path}: it and {named[name]} would both be baked as "{name}"; rename one'
                )
    return named
