"""The app, which wires everything else together."""
