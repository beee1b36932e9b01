"""A figure for each protein. Pillow draws it in a tenth of Matplotlib's time, which matters for a proteome."""

import io
import math
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...models.results import Prediction
from ..colours import COLOURS, STATE_COLOURS
from .format import Format, confidence, runs
from .own import summary

__all__ = ["PNG"]

LEFT, WIDTH, RIGHT, TOP = 120, 1200, 30, 84
LETTERED, MOST_LINES = 80, 12  # residues on a line that shows their letters; a longer chain is drawn smaller
LINE, TRACK, GAP = 22, 34, 26
# One byte a pixel packs three times as fast. Text blends among the greys, and the darkest bytes stand for colours.
INK, FAINT, PAPER = 0x22, 0xEE, 0xFF
INKS = [*STATE_COLOURS.values(), *COLOURS]
PALETTE = bytes.fromhex("".join(colour[1:] for colour in INKS)) + bytes(
    np.repeat(np.arange(len(INKS), 256), 3).tolist()
)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@cache
def _stamp(text: str) -> Image.Image:
    """Text that recurs, set once."""
    mask = Image.new("L", (math.ceil(_font(16).getlength(text)), LINE))
    ImageDraw.Draw(mask).text((0, 1), text, 255, _font(16))
    return mask


def _structure(draw: ImageDraw.ImageDraw, calls: np.ndarray, top: int, step: float) -> None:
    middle = top + LINE // 2
    for start, stop in runs(calls):
        left, right, colour = LEFT + start * step, LEFT + stop * step, INKS.index(STATE_COLOURS[calls[start]])
        neck = max(left, right - 12)
        if calls[start] == "E":
            upper = [(left, middle - 5), (neck, middle - 5), (neck, middle - 10)]
            draw.polygon([*upper, (right, middle), *((x, 2 * middle - y) for x, y in reversed(upper))], colour)
        else:
            half = 8 if calls[start] == "H" else 1
            draw.rectangle((left, middle - half, right, middle + half), colour)


def _bars(image: Image.Image, shares: np.ndarray, top: int, step: float, colour: str) -> None:
    heights = (TRACK - 4) * shares[(np.arange(max(1, int(len(shares) * step))) / step).astype(int)]
    image.paste(FAINT, (LEFT, top + 4, LEFT + len(heights), top + TRACK))
    image.paste(INKS.index(colour), (LEFT, top + 4), Image.fromarray(np.arange(TRACK - 4)[::-1, None] + 0.5 < heights))


def _picture(each: Prediction) -> bytes:
    columns, sequence, row = each.columns, each.protein.sequence, summary(each)
    tracks = {}
    if "ss3" in columns:
        tracks["confidence"] = np.array(list(map(int, confidence(each)))) / 9, STATE_COLOURS["C"]
    for label, name, full, colour in (
        ("accessibility", "rsa", 100, COLOURS[2]),
        ("disorder", "p_disorder", 1, COLOURS[3]),
    ):
        if name in columns:
            tracks[label] = columns[name] / full, colour
    per_line = LETTERED if len(sequence) <= LETTERED * MOST_LINES else 100 * math.ceil(len(sequence) / MOST_LINES / 100)
    step, height = WIDTH / per_line, LINE * (1 + ("ss3" in columns)) + TRACK * len(tracks) + GAP
    image = Image.new("L", (LEFT + WIDTH + RIGHT, TOP + height * math.ceil(len(sequence) / per_line)), PAPER)
    draw = ImageDraw.Draw(image)
    draw.text((LEFT, 12), each.protein.id[:70], INK, _font(22))
    remarks = {"location": f", {row['location_note']}" if row.get("location_note") else ""}
    calls = (
        f"{name} {row[name]} ({row[f'p_{name}']:.2f}{remarks.get(name, '')})" for name in row if f"p_{name}" in row
    )
    facts = [f"{len(sequence):,} residues", f"model {each.model}", *calls, row.get("note")]
    draw.text((LEFT, 44), ", ".join(map(str, filter(None, facts))), INK, _font(16))
    for at, (state, label) in enumerate((("H", "helix"), ("E", "strand"), ("C", "coil")) if "ss3" in columns else ()):
        left = LEFT + WIDTH - 270 + 95 * at
        image.paste(INKS.index(STATE_COLOURS[state]), (left, 20, left + 22, 32))
        image.paste(INK, (left + 28, 14), _stamp(label))

    def label_at(top: int, text: str) -> None:
        image.paste(INK, (LEFT - 12 - _stamp(text).width, top), _stamp(text))

    for line, start in enumerate(range(0, len(sequence), per_line)):
        block, top = slice(start, start + per_line), TOP + line * height
        label_at(top, str(start + 1))
        for at, letter in enumerate(sequence[block] if per_line == LETTERED else ""):
            image.paste(INK, (round(LEFT + (at + 0.5) * step - _stamp(letter).width / 2), top), _stamp(letter))
        top += LINE
        if "ss3" in columns:
            label_at(top, "structure")
            _structure(draw, columns["ss3"][block], top, step)
            top += LINE
        for at, (label, (shares, colour)) in enumerate(tracks.items()):
            label_at(top + at * TRACK + 8, label)
            _bars(image, shares[block], top + at * TRACK, step, colour)
    packed = io.BytesIO()
    image.putpalette(PALETTE)
    image.save(packed, "PNG", compress_level=1)
    return packed.getvalue()


PNG = Format(".png", _picture)
