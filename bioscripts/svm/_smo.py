"""The compiled inner loops of the exact solver.

All of them work on one form of the dual, which covers classification and regression::

    minimise   beta' K beta / 2 - target' beta + epsilon |beta|
    such that  sum(beta) = 0,  lower <= beta <= upper

``residual`` is ``target - K beta``. A variable's *rise* is the gain from raising it, and its *fall* is the
loss from lowering it. The solution is optimal when no rise exceeds any fall.
"""

from typing import Any

import numpy as np
from numba import njit

KernelArrays = tuple[np.ndarray, np.ndarray, float]  # stored values, the scaled diagonal, and the scale

BLOCKED = 1e300  # stands for infinity, which fast-math code may not meet
SMALLEST_CURVATURE = 1e-12  # LIBSVM's tau
FEWEST_BUCKETS, MOST_BUCKETS, ROWS_PER_BUCKET = 48, 128, 256
WHOLE_PROBLEM_ROWS = 400  # up to here, a working set would be no cheaper than every row
# A working set is solved only this far: finer work is soon undone, yet its rows must be read.
LOCAL_GAP_SHARE = 0.7
# Where few free rows pin the function down, it is far less exact than their residuals. Finer work is cheap there.
FEW_FREE, FEW_FREE_TOLERANCE = 128, 0.2
STRETCH = 4096

# No reassociation or reciprocals: bounds are compared exactly.
compiled = njit(nogil=True, cache=True, fastmath={"nnan", "ninf", "nsz", "contract"}, error_model="numpy")


@compiled
def place_tile(stored: np.ndarray, tile: np.ndarray, top: int, left: int) -> None:
    """Write a tile into a symmetric matrix, on both sides of the diagonal."""
    height, width = tile.shape
    for i in range(height):
        source, target = tile[i], stored[top + i, left : left + width]
        for j in range(width):
            target[j] = source[j]
    if top != left:
        for j in range(width):
            target = stored[left + j, top : top + height]
            for i in range(height):
                target[i] = tile[i, j]


@compiled
def place_levels(stored: np.ndarray, tile: np.ndarray, top: int, left: int, least: float, gain: float) -> None:
    """`place_tile` in 16-bit fixed point."""
    height, width = tile.shape
    levels = np.empty((height, width + 32), np.uint16)  # a stride of 1,024 bytes would thrash the cache
    for i in range(height):
        source, target = tile[i], levels[i]
        for j in range(width):
            level = (source[j] - np.float32(least)) * np.float32(gain) + np.float32(0.5)
            target[j] = np.int32(min(max(level, np.float32(0)), np.float32(65535)))
    place_tile(stored, levels[:, :width], top, left)


@compiled
def gather_row(source: np.ndarray, columns: np.ndarray, target: np.ndarray) -> None:
    for j in range(len(columns)):
        target[j] = source[np.uint64(columns[j])]


@compiled
def gather(stored: np.ndarray, rows: np.ndarray, block: np.ndarray) -> None:
    """``block = stored[rows][:, rows]``."""
    for i in range(len(rows)):
        gather_row(stored[rows[i]], rows, block[i])


@njit(inline="always")
def four_rows(stored: np.ndarray, rows: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return stored[rows[k]], stored[rows[k + 1]], stored[rows[k + 2]], stored[rows[k + 3]]


@compiled
def subtract_rows(stored: np.ndarray, rows: np.ndarray, steps: np.ndarray, residual: np.ndarray) -> None:
    """``residual -= steps @ stored[rows]``, in the precision of `steps`.

    Memory speed limits this loop, and is highest when it reads twelve rows at once.
    """
    count = len(rows)
    padded, weights = np.empty(count + 11, np.int64), np.zeros(count + 11, steps.dtype)
    for k in range(count + 11 if count else 0):
        padded[k], weights[k] = rows[min(k, count - 1)], steps[k] if k < count else 0
    total, single = np.zeros(len(residual), steps.dtype), np.float32
    for k in range(0, count, 12):
        r0, r1, r2, r3 = four_rows(stored, padded, k)
        r4, r5, r6, r7 = four_rows(stored, padded, k + 4)
        r8, r9, ra, rb = four_rows(stored, padded, k + 8)
        s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, sa, sb = weights[k : k + 12]
        for j in range(len(total)):
            first = s0 * single(r0[j]) + s1 * single(r1[j]) + s2 * single(r2[j]) + s3 * single(r3[j])
            second = s4 * single(r4[j]) + s5 * single(r5[j]) + s6 * single(r6[j]) + s7 * single(r7[j])
            third = s8 * single(r8[j]) + s9 * single(r9[j]) + sa * single(ra[j]) + sb * single(rb[j])
            total[j] += first + second + third
    for j in range(len(total)):
        residual[j] -= total[j]


@njit(nogil=True, cache=True, fastmath=True)
def multiply_rows(stored: np.ndarray, rows: np.ndarray, weights: np.ndarray, products: np.ndarray) -> None:
    """``products += stored[rows] @ weights.T``, in the precision of `weights`, a cache-sized stretch at a time."""
    for first in range(0, stored.shape[1], STRETCH):
        for i in range(len(rows)):
            row = stored[rows[i], first : first + STRETCH]
            for output in range(len(weights)):
                weight, total = weights[output, first : first + STRETCH], weights.dtype.type(0)
                for j in range(len(row)):
                    total += weight[j] * np.float32(row[j])
                products[i, output] += total


@compiled
def rise_offset(beta: float, upper: float, epsilon: float) -> float:
    return -BLOCKED if beta >= upper else epsilon if beta < 0 else -epsilon


@compiled
def fall_offset(beta: float, lower: float, epsilon: float) -> float:
    return BLOCKED if beta <= lower else -epsilon if beta > 0 else epsilon


@compiled
def is_free(beta: Any, lower: Any, upper: Any) -> Any:
    """Of one row, or of arrays of them."""
    return (beta != 0) & (beta > lower) & (beta < upper)


@compiled
def survey(state: np.ndarray, epsilon: float) -> tuple[float, float, int]:
    """The gap, the intercept and the number of free rows. `state` has the rows beta, residual, lower and upper."""
    beta, residual, lower, upper = state[0], state[1], state[2], state[3]
    top, bottom, total, free = -BLOCKED, BLOCKED, 0.0, 0
    for j in range(len(beta)):
        rise = residual[j] + rise_offset(beta[j], upper[j], epsilon)
        top, bottom = max(top, rise), min(bottom, residual[j] + fall_offset(beta[j], lower[j], epsilon))
        counts = is_free(beta[j], lower[j], upper[j])
        total += rise if counts else 0.0
        free += counts
    if free:
        return top - bottom, total / free, free
    # With one class alone only one side is bounded, and every output is that class's sign.
    has_top, has_bottom = top > -BLOCKED / 2, bottom < BLOCKED / 2
    return top - bottom, (top * has_top + bottom * has_bottom) / max(has_top + has_bottom, 1), 0


@compiled
def violations(state: np.ndarray, epsilon: float, intercept: float) -> np.ndarray:
    """How strongly each row asks to move. Negative: how firmly it rests at a bound."""
    beta, residual, lower, upper = state[0], state[1], state[2], state[3]
    result = np.empty(len(beta))
    for j in range(len(beta)):
        rise = residual[j] + rise_offset(beta[j], upper[j], epsilon)
        result[j] = max(rise - intercept, intercept - residual[j] - fall_offset(beta[j], lower[j], epsilon))
    return result


@compiled
def offsets(state: np.ndarray, epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    """What turns each residual into a rise, and into a fall."""
    to_rise, to_fall = np.empty(state.shape[1]), np.empty(state.shape[1])
    for k in range(state.shape[1]):
        to_rise[k] = rise_offset(state[0, k], state[3, k], epsilon)
        to_fall[k] = fall_offset(state[0, k], state[2, k], epsilon)
    return to_rise, to_fall


@compiled
def keep_largest(
    residual: np.ndarray, offset: np.ndarray, sign: float, best: np.ndarray, where: np.ndarray, first: int
) -> None:
    for j in range(min(len(best), len(residual))):
        value, held, place = sign * (residual[j] + offset[j]), best[j], where[j]
        where[j] = first + j if value > held else place
        best[j] = value if value > held else held


@compiled
def choose_working_set(
    residual: np.ndarray, to_rise: np.ndarray, to_fall: np.ndarray, buckets: int
) -> tuple[np.ndarray, float]:
    """Deal the rows into buckets and take the two extremes of each: nearly a top-k, in one vector pass."""
    best_rise, best_fall = np.full(buckets, -BLOCKED / 2), np.full(buckets, -BLOCKED / 2)
    rising, falling = np.full(buckets, -1), np.full(buckets, -1)
    for first in range(0, len(residual), buckets):
        keep_largest(residual[first:], to_rise[first:], 1.0, best_rise, rising, first)
        keep_largest(residual[first:], to_fall[first:], -1.0, best_fall, falling, first)
    chosen, size = np.empty(2 * buckets, np.int64), 0
    top = bottom = -BLOCKED
    for j in range(buckets):
        top, bottom = max(top, best_rise[j]), max(bottom, best_fall[j])
        if rising[j] >= 0:
            chosen[size] = rising[j]
            size += 1
        if falling[j] >= 0 and falling[j] != rising[j]:
            chosen[size] = falling[j]
            size += 1
    return chosen[:size], top + bottom


@compiled
def position_of_largest(values: np.ndarray) -> int:
    # Read as integers, positive doubles keep their order, and an integer maximum vectorises.
    # The low bits carry the position, and so break near ties in favour of the last row, as LIBSVM does.
    bits, best = values.view(np.int64), np.int64(0)
    for j in range(len(bits)):
        best = max(best, (bits[j] & ~0xFFFF) | j)
    return int(best & 0xFFFF)


@compiled
def fetch(stored: np.ndarray, rows: np.ndarray, k: int, block: np.ndarray, is_fetched: np.ndarray) -> np.ndarray:
    """Row `k` of the block among `rows`. Most rows of a working set never move, and are never read."""
    if not is_fetched[k]:
        gather_row(stored[rows[k]], rows, block[k])
        is_fetched[k] = True
    return block[k]


@compiled
def minimise_rows(
    kernel: KernelArrays, rows: np.ndarray, state: np.ndarray, epsilon: float, tol: float, limit: int, overshoot: float
) -> int:
    """Second-order SMO (Fan, Chen and Lin 2005) on a few rows, whose block fits in cache. Returns its iterations."""
    stored, all_diagonal, scale = kernel
    beta, residual, lower, upper = state[0], state[1], state[2], state[3]
    size = len(rows)
    block, is_fetched = np.empty((size, size), stored.dtype), np.zeros(size, np.bool_)
    (to_rise, to_fall), diagonal, merit = offsets(state, epsilon), np.empty(size), np.empty(size)
    floor = -BLOCKED  # always just under the largest rise, so that the rise's merit is positive
    for k in range(size):
        diagonal[k] = all_diagonal[rows[k]]
        floor = max(floor, residual[k] + to_rise[k] - tol)
    for k in range(size):
        merit[k] = max(residual[k] + to_rise[k] - floor, 0.0)
    for iteration in range(limit if size else 0):
        i = position_of_largest(merit)
        row_i, rise = fetch(stored, rows, i, block, is_fetched), residual[i] + to_rise[i]
        violators = 0
        for k in range(size):
            gain = max(rise - (residual[k] + to_fall[k]), 0.0)  # in this order, exactly 0 for row i itself
            violators += gain >= tol
            curvature = max(diagonal[i] + diagonal[k] - 2 * scale * row_i[k], SMALLEST_CURVATURE)
            merit[k] = gain * gain / curvature
        if violators == 0:
            return iteration
        j = position_of_largest(merit)
        row_j, fall = fetch(stored, rows, j, block, is_fetched), residual[j] + to_fall[j]
        curvature = max(diagonal[i] + diagonal[j] - 2 * scale * row_i[j], SMALLEST_CURVATURE)
        # A step stops at zero, where the slope of |beta| changes.
        ceiling, ground = 0.0 if beta[i] < 0 else upper[i], 0.0 if beta[j] > 0 else lower[j]
        step = min(overshoot * (rise - fall) / curvature, ceiling - beta[i], beta[j] - ground)
        beta[i] = ceiling if step >= ceiling - beta[i] else beta[i] + step
        beta[j] = ground if step >= beta[j] - ground else beta[j] - step
        for k in (i, j):
            to_rise[k] = rise_offset(beta[k], upper[k], epsilon)
            to_fall[k] = fall_offset(beta[k], lower[k], epsilon)
        floor = residual[j] + to_rise[j] - step * (scale * row_i[j] - diagonal[j]) - tol
        for k in range(size):
            residual[k] -= step * scale * (np.float64(row_i[k]) - np.float64(row_j[k]))
            merit[k] = max(residual[k] + to_rise[k] - floor, 0.0)
    return limit if size else 0


@compiled
def solve_small(
    kernel: KernelArrays,
    starts: np.ndarray,
    rows: np.ndarray,
    states: np.ndarray,
    epsilon: float,
    tol: float,
    limit: int,
) -> np.ndarray:
    """Solve small problems that lie end to end in `rows` and `states`: the iterations, gap and intercept of each."""
    results = np.empty((len(starts) - 1, 3))
    for index in range(len(results)):
        first, size = starts[index], starts[index + 1] - starts[index]
        own, state = rows[first : first + size], np.empty((4, size))
        for field in range(4):
            for k in range(size):
                state[field, k] = states[field, first + k]
        iterations = minimise_rows(kernel, own, state, epsilon, tol, limit, 1.0)
        if survey(state, epsilon)[2] <= FEW_FREE:
            iterations += minimise_rows(kernel, own, state, epsilon, FEW_FREE_TOLERANCE * tol, limit - iterations, 1.0)
        for k in range(size):
            states[0, first + k] = state[0, k]
        results[index, 0] = iterations
        results[index, 1], results[index, 2], _ = survey(state, epsilon)
    return results


@compiled
def descend(
    kernel: KernelArrays,
    state: np.ndarray,
    epsilon: float,
    tol: float,
    limit: int,
    overshoot: float,
    steps: np.ndarray,
) -> int:
    """Solve working sets until the gap is under `tol` or `limit` iterations are done. `steps` is scratch space."""
    stored, _, scale = kernel
    count = state.shape[1]
    if count <= WHOLE_PROBLEM_ROWS:
        return minimise_rows(kernel, np.arange(count), state, epsilon, tol, limit, overshoot)
    buckets = min(max(count // ROWS_PER_BUCKET // 16 * 16, FEWEST_BUCKETS), MOST_BUCKETS)
    to_rise, to_fall = offsets(state, epsilon)
    iterations = 0
    for turn in range(limit):
        # The count varies, so that no two rows always share a bucket.
        chosen, gap = choose_working_set(state[1], to_rise, to_fall, buckets + 16 * (turn % 3 - 1))
        if gap < tol or iterations >= limit:
            break
        part = np.empty((4, len(chosen)))
        for field in range(4):
            for k in range(len(chosen)):
                part[field, k] = state[field, chosen[k]]
        local_tol = max(0.9 * tol, LOCAL_GAP_SHARE * gap)
        iterations += minimise_rows(kernel, chosen, part, epsilon, local_tol, limit - iterations, overshoot)
        changed = 0
        for k in range(len(chosen)):
            row = chosen[k]
            if part[0, k] != state[0, row]:
                steps[changed] = (part[0, k] - state[0, row]) * scale
                state[0, row] = part[0, k]
                to_rise[row] = rise_offset(part[0, k], part[3, k], epsilon)
                to_fall[row] = fall_offset(part[0, k], part[2, k], epsilon)
                chosen[changed] = row
                changed += 1
        subtract_rows(stored, chosen[:changed], steps, state[1])
    return iterations
