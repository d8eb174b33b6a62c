"""Simulated quadrats: grass with a patch of yellow flowers."""

import numpy as np
import pandas as pd
from PIL import Image


def write_quadrats(folder, photos=14):
    """Write files/, truth/ and labels.csv with cover bands. Returns each photo's true mask."""
    rng = np.random.default_rng(0)
    truth = {}
    labels = []
    down, across = np.indices((90, 120))
    for part in ("files", "truth"):
        (folder / part).mkdir(parents=True)
    for number in range(photos):
        flowers = np.hypot(down - rng.uniform(20, 70), across - rng.uniform(20, 100)) < rng.uniform(22, 45) * (
            number % 2
        )
        pixels = np.where(flowers[..., None], (220, 200, 60), (70, 130, 60)) + rng.normal(0, 8, (90, 120, 3))
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / "files" / (name := f"plot{number:02d}.png"))
        Image.fromarray(flowers).save(folder / "truth" / name)
        truth[name] = flowers
        band = int(10 * flowers.mean()) * 10
        labels.append((name, f"{band}-{band + 10}%" if flowers.any() else "0%"))
    pd.DataFrame(labels, columns=["file", "label"]).to_csv(folder / "labels.csv", index=False)
    return truth
