"""Text and long lists: `python tests/bench/widgets.py`. Each time is a change, a tick and a 1920 x 1080 frame."""

import time

import numpy as np

from isoecs import gui
from isoecs.input.events import Move

SIZE = (1920, 1080)
FRAMES = 60
DICE = np.random.default_rng(0)
WORDS = ["".join(DICE.choice(list("etaoinshrdlucmfwypvbg"), DICE.integers(2, 10))) for _ in range(5000)]


def prose(words):
    first = DICE.integers(len(WORDS) - words)
    return " ".join(WORDS[first : first + words])


def rows(count):
    return [gui.Row(gui.Label(prose(3)), gui.Spacer(), gui.Button("Buy")) for _ in range(count)]


def a_counter_in_a_panel_of_50(screen):
    counter = gui.Label()
    screen.add(gui.Panel(gui.Grid(counter, *(gui.Label(prose(2)) for _ in range(49)), columns=2), width=500))
    return lambda frame: setattr(counter, "text", f"{frame * 7919:,}")


def two_hundred_new_words_wrapped(screen):
    label = screen.add(gui.Label(width=600))
    return lambda frame: setattr(label, "text", prose(200))


def two_hundred_words_typed_out(screen):
    label, text = gui.Label(), prose(200)
    screen.add(gui.Panel(label, width=600, height=600))
    return lambda frame: setattr(label, "text", text[: frame - FRAMES - 1])


def scrolling_4000_words(screen):
    scroll = screen.add(gui.Scroll(gui.Label(prose(4000)), width=600, height=600))
    return lambda frame: scroll.scrolled(-0.25)


def a_line_added_to_a_log_of_1000(screen):
    log = screen.add(
        gui.Scroll(*(gui.Label(prose(8)) for _ in range(1000)), width=600, height=300, follow_end=True)
    )
    return lambda frame: log.add(gui.Label(prose(8)))


def scrolling_1000_rows_of_widgets(screen):
    scroll = screen.add(gui.Scroll(*rows(1000), width=500, height=600))
    return lambda frame: scroll.scrolled(-0.25)


def pointing_along_1000_rows_of_widgets(screen):
    screen.add(gui.Scroll(*rows(1000), width=500, height=600))
    return lambda frame: screen.handle(Move(470, 20 + frame * 9))


def scrolling_a_list_of_100000(screen):
    box = screen.add(gui.ListBox(WORDS * 20, rows=24, width=400))
    return lambda frame: box.scrolled(-0.25)


def a_hundred_damage_numbers(screen):
    def change(frame):
        for x, y in DICE.uniform(0, SIZE, (2, 2)).tolist():
            screen.add(gui.FloatingText(str(DICE.integers(999)), follow=lambda spot=(x, y): spot))

    return change


CASES = [
    a_counter_in_a_panel_of_50,
    two_hundred_new_words_wrapped,
    two_hundred_words_typed_out,
    scrolling_4000_words,
    a_line_added_to_a_log_of_1000,
    scrolling_1000_rows_of_widgets,
    pointing_along_1000_rows_of_widgets,
    scrolling_a_list_of_100000,
    a_hundred_damage_numbers,
]


def measure(case):
    screen, pixels, times = gui.Gui(SIZE), np.zeros((SIZE[1], SIZE[0], 4), np.uint8), []
    change = case(screen)
    for frame in range(FRAMES):
        began = time.thread_time()
        change(frame)
        screen.update(1 / 60)
        screen.draw(pixels)
        times.append((time.thread_time() - began) * 1e3)
    print(
        f"{case.__name__.replace('_', ' ')}: {np.median(times[FRAMES // 2 :]):.2f} ms, and {times[0]:.0f} at first"
    )


if __name__ == "__main__":
    for case in CASES:
        measure(case)
