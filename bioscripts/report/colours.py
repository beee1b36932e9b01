"""Colours that suit colour-blind readers (Okabe and Ito)."""

__all__ = ["COLOURS", "STATE_COLOURS"]

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
STATE_COLOURS = {"H": COLOURS[1], "E": COLOURS[0], "C": "#888888"}
