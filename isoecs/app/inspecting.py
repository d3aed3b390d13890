"""Building a game only to find all that is wrong with its content, or with one mod."""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from isoecs.animation.clips import Clips, Request
from isoecs.app.app import App
from isoecs.app.content import Content
from isoecs.components import Animation
from isoecs.errors import ContentError, IsoecsError
from isoecs.maps import MapWarning
from isoecs.mods import BrokenContentError, ContentWarning, Problem
from isoecs.mods.build import Build
from isoecs.mods.library import INSPECTION, Inspection
from isoecs.mods.media import MOUNTED
from isoecs.mods.merging import author


class Findings(NamedTuple):
    content: Content
    build: Build
    problems: list[Problem]


def inspect(
    build_game: Callable[[], object], inspection: Inspection, *, is_thorough: bool = True
) -> Findings:
    """`is_thorough` also decodes the images, sounds and models, and reads the maps."""
    token, failure = INSPECTION.set(inspection), None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ContentWarning)
            warnings.simplefilter("ignore", MapWarning)
            build_game()
    except Exception as error:
        is_explained = any(
            each.library.last and each.library.last.problems.errors for each in inspection.contents
        )
        if not is_explained and not (isinstance(error, IsoecsError) and inspection.contents):
            raise
        failure = error
    finally:
        INSPECTION.reset(token)
    content = next((each for each in inspection.contents if each.library.folder and each.library.last), None)
    if content is None:
        raise failure or ContentError("the game has no content: make its app with App(content=FOLDER)")
    if failure is None:  # else the game may not have declared all that it would
        with contextlib.suppress(BrokenContentError):
            content.load()
    build = content.library.last
    if is_thorough:
        _examine_files(content, build, inspection.mod)
        _examine_clips(content.app, build)
    if isinstance(failure, BrokenContentError):
        build.problems.add(*failure.problems)
    elif failure and not any(problem.message in str(failure) for problem in build.problems.errors):
        build.problems.add(Problem("", "", "the game stopped while it was being built", str(failure)))
    return Findings(content, build, list(build.problems))


def _examine_clips(app: App, build: Build) -> None:
    """Only a sheet can tell whether a tag, a clip or a frame is there."""
    clips = Clips(app.assets, app.animations, code=lambda image: 0)

    @contextlib.contextmanager
    def noting(kind: str, full_id: str, *path: str) -> Iterator[None]:
        try:
            yield
        except IsoecsError as error:
            layer = author(build.lineage(kind, full_id), path)
            build.problems.add(layer.source.problem(layer.key(path), build.relabelled(str(error))))

    for full_id, rules in build.values["animation"].items():
        for clip in rules.clips:
            with noting("animation", full_id, "clips", clip):
                clips.number(Request(build.media.plain_name(full_id), clip, None, False, ()))
    for full_id, particle in build.values["particle"].items():
        if particle.tag:
            with noting("particle", full_id, "tag"):
                app.assets.sheet(particle.image).tag(particle.tag)
    for full_id, prefab in build.values.get("prefab", {}).items():
        if own := prefab.get(Animation):
            with noting("prefab", full_id, "Animation"):
                clips.number(Request(own.sheet, own.clip, own.mode, own.reverse, own.layers))


def _examine_files(content: Content, build: Build, only: Path | None) -> None:
    for kind in MOUNTED:
        for _, file in build.media.files(kind):
            if only in (None, file.mod.path):
                build.media.verify(kind, file)
    for full_id, file in build.media.files("map") if build.is_final else ():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", MapWarning)
            try:
                content.maps.read(build, full_id, None, is_thorough=True)
            except IsoecsError as error:
                build.problems.add(file.mod.problem(file.name, error))
        for each in caught:
            if each.category is MapWarning:
                build.problems.add(file.mod.problem(file.name, each.message)._replace(is_error=False))
