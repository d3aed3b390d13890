"""Bodies that walk, push, jump and hit things."""
