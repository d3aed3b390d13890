"""The state that a level has outside its entities and layers."""

from typing import TYPE_CHECKING, Any

from isoecs import checks
from isoecs.systems import FollowSystem, WalkSystem

if TYPE_CHECKING:
    from isoecs.app import App

_CAMERA = ("bounds", "center", "zoom", "target", "lag")
_FOG = ("unseen", "remembered", "fade")


def state(app: "App") -> dict[str, Any]:
    fog = vars(app).get("fog_of_war")
    return {
        "ambient": tuple(app.ambient),
        "background": app.background,
        "cameras": [{name: getattr(camera, name) for name in _CAMERA} for camera in app.cameras],
        "terrain": app.terrain.state(),
        "fenced": bool(app.physics.fenced),
        "physics": app.physics.state(),
        "tweens": app.tweens.state(),
        "walking": [each for system in _systems(app, WalkSystem) for each in system.state()],
        "particles": app.particles.state(),
        "fog": fog
        and fog.state() | {name: getattr(fog, name) for name in _FOG} | {"hides": sorted(fog.hides)},
    }


def of_new_level(before: dict[str, Any]) -> dict[str, Any]:
    """Settings carry over, and nothing else."""
    fog = before["fog"] and {name: value for name, value in before["fog"].items() if name != "explored"}
    return before | {
        "cameras": [camera | {"bounds": None} for camera in before["cameras"]],
        "terrain": {},
        "physics": {"touching": [], "inside": []},
        "tweens": [],
        "walking": [],
        "particles": None,
        "fog": fog,
    }


def forget(app: "App") -> None:
    """Have the systems see that entities have gone, before others come back with the same ids and rows."""
    app.terrain.update()
    app.animations.settle()
    app.renderer.conceal(app.world.rows([]))
    app.renderer.fading.clear()


def restore(app: "App", saved: dict[str, Any]) -> None:
    app.ambient, app.background = saved["ambient"], saved["background"]
    for camera, settings in zip(app.cameras, saved["cameras"], strict=False):
        camera.bounds, camera.center, camera.zoom = (settings[name] for name in _CAMERA[:3])
        camera.target, camera.lag = settings["target"], checks.number("lag", settings["lag"], 0, 1e9)
    app.terrain.restore(saved["terrain"])
    app.physics.fenced = saved["fenced"]
    app.physics.restore(saved["physics"])
    app.tweens.restore(saved["tweens"])
    app.particles.restore(saved["particles"]) if saved["particles"] else app.particles.clear()
    if (fog := saved["fog"]) is not None:
        app.fog_of_war.enable(**{name: fog[name] for name in (*_FOG, "hides")})
        app.fog_of_war.restore(fog) if "explored" in fog else app.fog_of_war.forget()
        app.fog_of_war.enabled = fog["enabled"]
    elif "fog_of_war" in vars(app):
        app.fog_of_war.enabled = False
        app.fog_of_war.forget()
    app.renderer.motion.jump_all()
    for system in _systems(app, WalkSystem):
        system.restore(saved["walking"])


def resume(app: "App") -> None:
    """Have a loaded game look and go on as it did at the end of the tick that it was saved in."""
    app.animations.settle()
    for system in _systems(app, FollowSystem):
        system.resume()
    if "sight" in app.schedule and app.schedule.is_enabled("sight"):
        app.schedule.run_system("sight", 0.0)


def _systems(app: "App", kind: type) -> list[Any]:
    return [system for name in app.schedule.names() if isinstance(system := app.schedule.get(name), kind)]
