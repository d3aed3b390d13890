"""The code that makes the sample game's art and sound: `python -m isoecs.game.studio [NAME...]`."""
