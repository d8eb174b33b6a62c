"""Draw Home's picture from the simulated survey and its truth: `python -m sample_data.make_overview`."""

from __future__ import annotations

from pathlib import Path

import pandas as pd
from PIL import Image, ImageDraw, ImageFont

from gmil_core.media.audio.listening import spectrogram
from gmil_core.media.audio.reading.recording import Recording
from gmil_core.plots.style import BLUE, GREY, INK, VERMILION
from sample_data.make_birds import DURATION_S, TARGET

FOLDER = Path(__file__).parent
WIDTH = 780
HEIGHT = 130
GAP = 16
LEFT = 100
RIGHT = 1020
TOP = 56


def make_overview() -> Image.Image:
    truth = pd.read_csv(FOLDER / "birds" / "truth.csv")
    songs = truth[truth.species == TARGET]
    busiest = truth.file.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    yes, no = ([name for name in busiest if (name in set(songs.file)) == wanted] for wanted in (True, False))
    picture = Image.new("RGB", (RIGHT + WIDTH + 4, TOP + 3 * (HEIGHT + GAP) + 24), "white")
    draw = ImageDraw.Draw(picture, "RGBA")
    font = ImageFont.load_default(32)
    draw.text((LEFT, 6), "You: one label per file", INK, font)
    draw.text((RIGHT, 6), "gmil: where the calls are", INK, font)
    for row, name in enumerate((yes[1], no[0], yes[2])):
        top = TOP + row * (HEIGHT + GAP)
        pixels = spectrogram(Recording(FOLDER / "birds" / "files" / name), 0, DURATION_S, (1000, 8500)).pixels
        for left in (LEFT, RIGHT):
            picture.paste(Image.fromarray(pixels).resize((WIDTH, HEIGHT)), (left, top))
            draw.rectangle((left, top, left + WIDTH, top + HEIGHT), outline=GREY)
        word, colour = ("yes", VERMILION) if name in yes else ("no", GREY)
        draw.text((LEFT / 2, top + HEIGHT / 2), word, colour, font, anchor="mm", stroke_width=0.6)
        for start, end in songs[songs.file == name][["start_s", "end_s"]].to_numpy() * WIDTH / DURATION_S:
            draw.rectangle((RIGHT + start - 3, top, RIGHT + end + 3, top + HEIGHT), VERMILION + "30", VERMILION, 3)
    x = (LEFT + WIDTH + RIGHT) // 2
    y = TOP + HEIGHT + GAP + HEIGHT // 2
    arrow = [(-40, -10), (5, -10), (5, -30), (42, 0), (5, 30), (5, 10), (-40, 10)]
    draw.polygon([(x + dx, y + dy) for dx, dy in arrow], BLUE)
    note = "An illustration, drawn from simulated recordings"
    draw.text((RIGHT + WIDTH, picture.height - 4), note, GREY, ImageFont.load_default(22), anchor="rd")
    return picture


if __name__ == "__main__":
    make_overview().save(FOLDER / "overview.jpg", quality=88)
