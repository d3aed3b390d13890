"""What the hour brings: raids, lamps and music."""

from isoecs import App
from isoecs.components import DayCycle, Light

from .common import add_rule, darkness, place_of, spawn, spot_near, the_hero
from .components import Ambience, Enemy, Lamp, Raids
from .events import Announced, Did, Progressed

_RAID_DISTANCE = 11
_MOST_RAIDERS = 12


def install(app: App) -> None:
    add_rule(app, raid, every=30)
    app.add_system(
        lambda world, dt: set_the_mood(app) if world.ticks % 30 == 0 else None, name="mood", stage="late"
    )


def is_night(app: App) -> bool:
    return any(raids.next_wave is not None for _, (raids,) in app.world.query(Raids))


def raid(app: App, dt: float) -> None:
    world, text = app.world, app.content.text
    for _, (raids, sky) in world.query(Raids, DayCycle):
        raiders = [entity for entity, (enemy,) in world.query(Enemy) if enemy.raiding]
        if raids.dawn <= sky.hour < raids.dusk:
            if raids.next_wave is not None:
                raids.next_wave, raids.survived = None, raids.survived + 1
                for entity in raiders:
                    spawn(app, "rising", place_of(app, entity))
                    world.despawn(entity)
                world.emit(Announced(text("news.dawn")))
                world.emit(Did("do", "night"))
                world.emit(Progressed())
        elif raids.next_wave is None:
            raids.next_wave = world.time + raids.pause / 4
            world.emit(Announced(text("news.dusk"), text("news.dusk_detail")))
        elif world.time >= raids.next_wave and raids.nights and len(raiders) < _MOST_RAIDERS:
            raids.next_wave = world.time + raids.pause
            _send(app, raids.nights[min(raids.survived, len(raids.nights) - 1)])


def set_the_mood(app: App) -> None:
    """Behind the title too."""
    share = darkness(app)
    for _, (lamp, light) in app.world.query(Lamp, Light):
        if light.intensity != lamp.intensity * share:
            light.intensity = lamp.intensity * share
    for _, (ambience, sky) in app.world.query(Ambience, DayCycle):
        # A low sun's shadows would be mere streaks, and the night's are the fires' alone.
        sky.shadow = ambience.shadow * min(max((5.2 - abs(sky.hour - 12)) / 1.5, 0), 1)
        app.sound.play_music(ambience.night if is_night(app) else ambience.day, fade=3)


def _send(app: App, wave: dict[str, int]) -> None:
    hero = place_of(app, the_hero(app))
    muster = spot_near(app, hero, _RAID_DISTANCE)
    if muster != hero:
        for prefab, count in wave.items():
            for _ in range(count):
                spawn(app, "rising", spot := spot_near(app, muster, 1.5))
                spawn(app, prefab, spot, Enemy={"angry": True, "raiding": True})
