"""The app: a setting, the systems that run on it, and the clock that drives them."""

import dataclasses
import math
import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from isoecs import checks, systems
from isoecs.app import passes, pictures
from isoecs.app.animations import Animations
from isoecs.app.particles import Particles
from isoecs.app.pictures import Premultiplied, Screenshot
from isoecs.app.scenes import Scenes
from isoecs.app.setting import Setting, checked_size
from isoecs.arrays import Pixels
from isoecs.ecs import Schedule, System
from isoecs.errors import InvalidValueError, IsoecsError
from isoecs.geometry import Grid
from isoecs.gui import Draw, Gui, Overlay
from isoecs.input import Input
from isoecs.platform.scaling import check_scaling
from isoecs.render import resample
from isoecs.render.frame import Changes
from isoecs.render.listing import FragmentList

if TYPE_CHECKING:
    from isoecs.app.content import Content
    from isoecs.app.inspector import Inspector
    from isoecs.app.levels import Levels
    from isoecs.app.navigation import Navigation
    from isoecs.app.saves import Saves
    from isoecs.maps import Level
    from isoecs.minimap import Minimap
    from isoecs.navigation import FogOfWar

_LONGEST_CATCH_UP = 0.25  # seconds; after a longer stall the game slows rather than spirals


class App(Setting):
    """A game. Making one opens no window and compiles nothing.

    Args:
        size: The frame's width and height, in pixels.
        tile: A cell's width and height in pixels, or a whole Grid. A loaded map replaces it.
        rise: The pixels that one unit of height covers. The default is true to a camera tilted 30 degrees.
        content: A folder of art, sounds, maps and TOML, loaded as the first mod.
        seed: Seeds `world.random`.
        tick_rate: Ticks a second.
        scaling: What a resized window does: show more, enlarge by whole numbers, or fit.
        background: What shows where nothing is drawn.
        threads: How many threads draw. The default is one for each core.
    """

    def __init__(
        self,
        size: tuple[int, int] = (1280, 720),
        tile: tuple[int, int] | Grid = (64, 32),
        *,
        rise: float | None = None,
        content: str | os.PathLike[str] | None = None,
        seed: int | None = None,
        tick_rate: float = 60,
        scaling: Literal["expand", "integer", "fit"] = "expand",
        background: tuple[int, ...] = (0, 0, 0),
        threads: int | None = None,
        title: str = "isoecs",
    ) -> None:
        if not isinstance(tile, Grid):
            tile = Grid(checks.numbers("tile", tile, 2, 1, math.inf, whole=True), rise=rise)
        elif rise is not None:
            tile = dataclasses.replace(tile, rise=rise)
        super().__init__(size, tile, seed)
        check_scaling(scaling)
        self.scaling, self.title = scaling, title
        self.tick_rate = checks.number("tick_rate", tick_rate, 1, 10_000)
        self.background, self.threads = background, self.threads if threads is None else threads
        self.running = True
        """Set it to False, or call `quit`, to close the window."""
        self.headless = True
        """False while `run` is running. A game is built before that, so ask in a hook or a system."""
        self.schedule = Schedule(self.world)
        self.scenes = Scenes(self)
        self.input = Input(self)
        self.gui = Gui(self.size)
        self._overlay: Overlay | None = None
        self._drawings = [Draw(), Draw(), Draw()]
        self._game_drawing, self._pause_drawing, self._frame_drawing = self._drawings
        self._drawing = self._frame_drawing
        self._paused = self._stood_still = False
        self._unticked = 0.0
        self._frame_seconds = 1 / self.tick_rate
        self._follow = systems.FollowSystem(self.renderer)
        self._minimap = systems.MinimapSystem(self.renderer)
        self._sounds = systems.SoundSystem(self.renderer)
        self.sound = self._sounds.sound
        self._wire()
        self.animations, self.particles = Animations(self), Particles(self)
        self.tweens = systems.TweenSystem(self.world)
        self.add_system(self.tweens, before="attach")
        self._content: Content | None = None
        if content is not None:
            self._open_content(content)

    @property
    def content(self) -> "Content":
        """Prefabs, the game's own kinds of definition, strings and mods."""
        return self._content or self._open_content(None)

    @property
    def draw(self) -> Draw:
        """Lines, circles, polygons and text, for one frame. What a tick draws stays until the next tick."""
        return self._drawing

    @property
    def paused(self) -> bool:
        """Whether ticks run only their input stage: because this was set, or a scene on the stack pauses."""
        return self._paused or self.scenes.pausing

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._paused = bool(paused)

    @cached_property
    def minimap(self) -> "Minimap":
        """The map from above. `app.minimap.show()` puts it on the screen."""
        return self._minimap.make(self.gui)

    @cached_property
    def navigation(self) -> "Navigation":
        """Paths, flow fields and sight."""
        from isoecs.app.navigation import Navigation

        return Navigation(self)

    @cached_property
    def fog_of_war(self) -> "FogOfWar":
        """What has been seen. `app.fog_of_war.enable()` turns it on."""
        from isoecs.app.navigation import install_fog

        return install_fog(self, self._minimap)

    @cached_property
    def levels(self) -> "Levels":
        """Places that can be left, and entered again as they were."""
        from isoecs.app.levels import Levels

        return Levels(self)

    @cached_property
    def saves(self) -> "Saves":
        """Saving and loading the whole game."""
        from isoecs.app.saves import Saves

        return Saves(self)

    @cached_property
    def inspector(self) -> "Inspector":
        """Entities, systems and switches in the running game. `app.inspector.open()` shows it."""
        from isoecs.app.inspector import Inspector

        return Inspector(self)

    @property
    def display_scale(self) -> float:
        """The display's pixels to a point. The GUI and the cameras' pictures grow with it."""
        return self.gui.scale

    @display_scale.setter
    def display_scale(self, scale: float) -> None:
        self.gui.scale = scale
        for camera in self.cameras:
            camera.display_scale = scale

    @property
    def overlay(self) -> bool:
        """Whether frame rate, time per system and counts are shown."""
        return self._overlay is not None and self._overlay.gui is not None

    @overlay.setter
    def overlay(self, shown: bool) -> None:
        if self._overlay is not None:
            self.gui.remove(self._overlay)
        self._overlay = self.gui.add(Overlay()) if shown else None

    def add_system(
        self,
        system: System,
        *,
        stage: str | None = None,
        name: str | None = None,
        before: str | None = None,
        after: str | None = None,
    ) -> str:
        """Add a function `(world, dt)` or an `esper.Processor`, to "update" unless told otherwise."""
        return self.schedule.add(system, stage=stage, name=name, before=before, after=after)

    def steer_camera(self, *, speed: float = 800, zoom: tuple[float, float] = (0.25, 4)) -> str:
        """Let the player pan, by `speed` pixels a second or by dragging, and zoom between two limits."""
        return self.add_system(systems.SteerSystem(self.camera, self.input, speed, zoom), stage="input")

    def add_pass(self, change: Callable[[Pixels], object], *, name: str | None = None) -> str:
        """Have `change(pixels)` alter each finished scene, or return a new one, before the GUI is drawn."""
        return self.add_system(passes.over_pixels(self.renderer, change), name=name, before="gui")

    def add_fragment_pass(
        self,
        shade: Callable[[FragmentList], ArrayLike | None],
        *,
        after: str = "decal",
        name: str | None = None,
    ) -> str:
        """Show each view's fragments to `shade`, which may return new colours for them."""
        return self.add_system(passes.over_fragments(self.renderer, shade), name=name, after=after)

    def load_map(
        self, path: str | os.PathLike[str], layers: Mapping[str, Any] | None = None, *, spawn: bool = True
    ) -> "Level":
        """Replace the layers and the grid with a Tiled map's, by its path or its name. Entities stay.

        `layers` overrides a layer's material class, height or solidity, by its name. With `spawn`, each
        object whose class is a prefab spawns it.
        """
        if self._content is None:
            return super().load_map(path, layers)
        return self._content.maps.load(path, layers, spawn=spawn)

    def resize(self, size: tuple[int, int]) -> None:
        self.renderer.size, self.renderer.frame.pixels = checked_size(size), None
        self.renderer.views = []
        self.gui.resize(self.size)
        for camera in self.cameras:
            camera.frame_size = self.size

    def tick(self, count: int = 1) -> None:
        """Run the game's logic, and draw nothing."""
        if not isinstance(count, int | np.integer) or count < 0:
            raise InvalidValueError(f"the count of ticks must be a whole number, 0 or more, not {count!r}")
        for _ in range(count):
            self._tick(1 / self.tick_rate)

    def step(self) -> Pixels:
        """Run one tick and draw it. The result is H x W x 4, read-only and valid until the next frame."""
        self.tick()
        return self._draw(1 / self.tick_rate, 1.0)

    def render(self) -> Pixels:
        """Draw the world as it is, with no tick."""
        return self._draw(0.0, 1.0)

    def advance(self, seconds: float) -> Pixels:
        """Run the ticks that are due after so much real time, and draw between the last two."""
        seconds = min(checks.number("seconds", seconds, 0, math.inf), _LONGEST_CATCH_UP)
        due, self._unticked = divmod(self._unticked + seconds * self.tick_rate, 1)
        for _ in range(int(due)):
            self.renderer.motion.begin_tick()
            self.tick()
            if self.scenes.current == "loading":  # its ticks are slow, and to catch up would freeze its bar
                break
        return self._draw(seconds, 1.0 if self._stood_still else self._unticked)

    def take_changes(self) -> Changes | None:
        """How the last frame differs from what it was at the last call, for a window. None stands for everywhere."""
        return self.renderer.frame.take_changes()

    def screenshot(self, path: str | os.PathLike[str] | None = None) -> Pixels:
        """A copy of the last frame, with straight alpha, drawn now if there is none. It is saved to any `path`."""
        last = self.renderer.frame.pixels
        pixels = resample.straight(self.render() if last is None else last)
        if path is not None:
            pictures.save(pixels, path)
        return pixels.view(Screenshot)

    def run(self, *, fullscreen: bool = False, max_fps: float | None = None) -> None:
        """Play in a window, until it is closed or `quit` is called."""
        from isoecs.app import rehearsal
        from isoecs.platform import audio, window

        self.running, self.headless = True, False
        try:
            if self._content is not None:
                self._content.before_run()
            rehearsal.compile_all()  # before there is a window to look frozen
            self.render()
            with self.sound.playing_on(audio.Speakers(self.title)):
                window.run(
                    self, title=self.title, scaling=self.scaling, fullscreen=fullscreen, max_fps=max_fps
                )
        finally:
            self.headless = True

    def quit(self) -> None:
        self.running = False

    def _repr_png_(self) -> bytes | None:
        """A notebook shows an app as its picture."""
        return self.render().view(Premultiplied)._repr_png_()

    def _open_content(self, folder: str | os.PathLike[str] | None) -> "Content":
        from isoecs.app.content import Content

        self._content = Content(self, folder)
        return self._content

    def _tick(self, dt: float) -> None:
        if self._content is not None:
            self._content.load()
        self.scenes.apply()
        self._stood_still = self.paused
        self._drawing = self._pause_drawing if self._stood_still else self._game_drawing
        self._drawing.clear()
        self._pause_drawing.clear()
        try:
            if self._stood_still:
                self.schedule.run_stage("input", dt)
            else:
                self.schedule.tick(dt)
        finally:
            self._drawing = self._frame_drawing
        self.scenes.apply()
        self.animations.settle()  # now, so that the state never depends on whether a frame follows
        self.sound.update(dt, self.paused)

    def _draw(self, seconds: float, blend: float) -> Pixels:
        if self._content is not None:
            self._content.before_frame()
        if self._drawing is self._frame_drawing:  # a picture that a system takes is no safe point
            self.scenes.apply()
        renderer = self.renderer
        renderer.is_drawing, renderer.motion.blend = True, blend
        renderer.may_rest = self.schedule.runs_in_a_row(self._scene_systems)
        self._follow.show_at(blend)
        try:
            self._update_overlay(seconds)
            if self.physics.debug:
                self.physics.draw(self._frame_drawing)
            self.schedule.run_stage("frame", seconds)
        finally:
            renderer.is_drawing = renderer.may_rest = renderer.is_resting = False
            renderer.motion.blend = 1.0
            self._follow.show_at(1.0)
            self._frame_drawing.clear()
        for view in renderer.views:  # the composite system does the others' work on pixels for them
            for name, taken in view.seconds.items():
                if name in self.schedule.timings:
                    self.schedule.timings[name] += taken
                    self.schedule.timings["composite"] -= taken
        if renderer.frame.pixels is None:
            raise IsoecsError('there is no frame to show while the "composite" system is off')
        frame = renderer.frame.pixels.view(Premultiplied)
        frame.flags.writeable = False
        return frame

    def _update_overlay(self, seconds: float) -> None:
        self._frame_seconds += (seconds - self._frame_seconds) * 0.1
        if self._overlay is not None and self._overlay.due:
            views = self.renderer.views
            counts = {
                "entities": len(self.world),
                "in view": sum(len(view.items) for view in views),
                "lights": sum(len(view.lights.records) - 1 for view in views),
            }
            self._overlay.show(1 / max(self._frame_seconds, 1e-6), self.schedule.timings, counts)

    def _wire(self) -> None:
        renderer, world, add = self.renderer, self.world, self.add_system
        self.input.filter = lambda event: self.scenes.withholds(event) or self.gui.handle(event)
        self.gui.copy = self.input.copy
        gui = systems.GuiSystem(renderer, self.gui, self._drawings)
        world.on_teleport += [lambda entity: renderer.motion.jump(world.row(entity)), self._follow.jump]
        add(lambda _, dt: self.input.begin_tick(dt), stage="input", name="input")
        add(gui.tick, stage="input", name="widgets")
        add(lambda _, dt: self.effects.advance(dt), stage="input", name="fade")
        add(systems.RevealSystem(renderer), stage="update")
        add(systems.WalkSystem(world, lambda: self.navigation), stage="physics")
        add(systems.PhysicsSystem(self.physics), stage="physics")
        for late in (
            systems.AttachSystem(world, world.on_teleport),
            systems.DecalLifeSystem(world),
            systems.DayCycleSystem(renderer),
            self._follow,
            self._sounds,
        ):
            add(late, stage="late")
        self._scene_systems = (
            systems.CameraSystem(renderer),
            systems.CullingSystem(renderer),
            systems.SortSystem(renderer),
            systems.RasterSystem(renderer),
            systems.DecalSystem(renderer),
            systems.StencilShadowSystem(renderer),
            systems.LightSystem(renderer),
            systems.CompositeSystem(renderer),
        )
        for drawing in (
            *self._scene_systems,
            systems.PostSystem(renderer),
            gui,
            self._minimap,
        ):
            add(drawing, stage="frame")
