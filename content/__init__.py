"""The sample game's data and art."""
