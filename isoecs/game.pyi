from game import *  # noqa: F403
