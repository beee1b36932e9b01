"""Segment overlap, SOV'99 (Zemla, Venclovas, Fidelis and Rost 1999)."""

import re

__all__ = ["segment_overlap"]


def segment_overlap(observed: str, predicted: str, state: str) -> tuple[float, int]:
    """The score and the normaliser of one state. SOV is 100 times the sum of scores over that of normalisers."""
    found = [match.span() for match in re.finditer(f"{state}+", predicted)]
    score, normaliser, first = 0.0, 0, 0
    for start, end in (match.span() for match in re.finditer(f"{state}+", observed)):
        while first < len(found) and found[first][1] <= start:
            first += 1
        last = first
        while last < len(found) and found[last][0] < end:
            other_start, other_end = found[last]
            overlap = min(end, other_end) - max(start, other_start)
            extent = max(end, other_end) - min(start, other_start)
            allowance = min(extent - overlap, overlap, (end - start) // 2, (other_end - other_start) // 2)
            score += (overlap + allowance) / extent * (end - start)
            last += 1
        normaliser += (end - start) * max(last - first, 1)
    return score, normaliser
