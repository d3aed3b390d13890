"""Building a game only to find all that is wrong with its content, or with one mod."""

import contextlib
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from isoecs.app.content import Content
from isoecs.errors import ContentError, IsoecsError
from isoecs.maps import MapWarning
from isoecs.mods import BrokenContentError, ContentWarning, Problem
from isoecs.mods.build import Build
from isoecs.mods.library import INSPECTION, Inspection


class Findings(NamedTuple):
    content: Content
    build: Build
    problems: list[Problem]


def inspect(
    build_game: Callable[[], object], inspection: Inspection, *, is_thorough: bool = True
) -> Findings:
    """`is_thorough` also decodes the images and sounds, and reads the maps."""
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
    if isinstance(failure, BrokenContentError):
        build.problems.add(*failure.problems)
    elif failure and not any(problem.message in str(failure) for problem in build.problems.errors):
        build.problems.add(Problem("", "", "the game stopped while it was being built", str(failure)))
    return Findings(content, build, list(build.problems))


def _examine_files(content: Content, build: Build, only: Path | None) -> None:
    for kind in ("image", "audio"):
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
