"""Starts the game as players get it: no inspector, and no watching for edits."""

from my_game import build

app = build()
app.content.hot_reload = False
app.run()
