"""The compiled inner loops of the exact solver.

All of them work on one form of the dual, which covers classification and regression::

    minimise   beta' K beta / 2 - target' beta + epsilon |beta|
    such that  sum(beta) = 0,  lower <= beta <= upper

``residual`` is ``target - K beta``. A variable's *rise* is the gain from raising it, and its *fall* is the
loss from lowering it. The solution is optimal when no rise exceeds any fall.
"""

import numpy as np
from numba import njit

BLOCKED = 1e300  # stands for infinity, which fast-math code may not meet
SMALLEST_CURVATURE = 1e-12  # LIBSVM's tau
BUCKETS = 64
WHOLE_PROBLEM_ROWS = 400  # up to here, a working set would be no cheaper than every row
# A working set is solved only until its gap halves: finer work is soon undone, yet its rows must be read.
LOCAL_GAP_SHARE = 0.5
ROWS_AT_ONCE = 8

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
def gather(stored: np.ndarray, rows: np.ndarray, block: np.ndarray) -> None:
    """``block = stored[rows][:, rows]``."""
    for i in range(len(rows)):
        source, target = stored[rows[i]], block[i]
        for j in range(len(rows)):
            target[j] = source[np.uint64(rows[j])]


@compiled
def subtract_rows(stored: np.ndarray, rows: np.ndarray, steps: np.ndarray, residual: np.ndarray) -> None:
    """``residual -= steps @ stored[rows]``, in the precision of `steps`. Memory speed limits this loop."""
    whole = len(rows) - len(rows) % ROWS_AT_ONCE
    for k in range(0, whole, ROWS_AT_ONCE):
        r0, r1, r2, r3 = stored[rows[k]], stored[rows[k + 1]], stored[rows[k + 2]], stored[rows[k + 3]]
        r4, r5, r6, r7 = stored[rows[k + 4]], stored[rows[k + 5]], stored[rows[k + 6]], stored[rows[k + 7]]
        s0, s1, s2, s3, s4, s5, s6, s7 = steps[k : k + ROWS_AT_ONCE]
        for j in range(len(residual)):
            first = s0 * np.float32(r0[j]) + s1 * np.float32(r1[j]) + s2 * np.float32(r2[j])
            second = s3 * np.float32(r3[j]) + s4 * np.float32(r4[j]) + s5 * np.float32(r5[j])
            residual[j] -= first + second + (s6 * np.float32(r6[j]) + s7 * np.float32(r7[j]))
    for k in range(whole, len(rows)):
        row, step = stored[rows[k]], steps[k]
        for j in range(len(residual)):
            residual[j] -= step * np.float32(row[j])


@compiled
def rise_offset(beta: float, upper: float, epsilon: float) -> float:
    return -BLOCKED if beta >= upper else epsilon if beta < 0 else -epsilon


@compiled
def fall_offset(beta: float, lower: float, epsilon: float) -> float:
    return BLOCKED if beta <= lower else -epsilon if beta > 0 else epsilon


@compiled
def rises_and_falls(state: np.ndarray, epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    """`state` has the rows beta, residual, lower and upper."""
    beta, residual, lower, upper = state[0], state[1], state[2], state[3]
    rise, fall = np.empty(len(beta)), np.empty(len(beta))
    for j in range(len(beta)):
        rise[j] = residual[j] + rise_offset(beta[j], upper[j], epsilon)
        fall[j] = residual[j] + fall_offset(beta[j], lower[j], epsilon)
    return rise, fall


@compiled
def choose_working_set(state: np.ndarray, epsilon: float, buckets: int) -> tuple[np.ndarray, float]:
    """Deal the rows into buckets and take the two extremes of each: nearly a top-k, in one vector pass."""
    count = state.shape[1]
    best_rise, best_fall = np.full(buckets, -BLOCKED / 2), np.full(buckets, BLOCKED / 2)
    rising, falling = np.full(buckets, -1), np.full(buckets, -1)
    for first in range(0, count, buckets):
        beta, residual, lower, upper = state[0, first:], state[1, first:], state[2, first:], state[3, first:]
        for j in range(min(buckets, count - first)):
            rise = residual[j] + rise_offset(beta[j], upper[j], epsilon)
            rising[j] = first + j if rise > best_rise[j] else rising[j]
            best_rise[j] = max(rise, best_rise[j])
        for j in range(min(buckets, count - first)):
            fall = residual[j] + fall_offset(beta[j], lower[j], epsilon)
            falling[j] = first + j if fall < best_fall[j] else falling[j]
            best_fall[j] = min(fall, best_fall[j])
    chosen, size = np.empty(2 * buckets, np.int64), 0
    top, bottom = -BLOCKED, BLOCKED
    for j in range(buckets):
        top, bottom = max(top, best_rise[j]), min(bottom, best_fall[j])
        if rising[j] >= 0:
            chosen[size] = rising[j]
            size += 1
        if falling[j] >= 0 and falling[j] != rising[j]:
            chosen[size] = falling[j]
            size += 1
    return chosen[:size], top - bottom


@compiled
def position_of_largest(values: np.ndarray) -> int:
    # Read as integers, positive doubles keep their order, and an integer maximum vectorises.
    # The low bits carry the position, and so break near ties in favour of the last row, as LIBSVM does.
    bits, best = values.view(np.int64), np.int64(0)
    for j in range(len(bits)):
        best = max(best, (bits[j] & ~0xFFFF) | j)
    return int(best & 0xFFFF)


@compiled
def minimise_block(block: np.ndarray, scale: float, state: np.ndarray, epsilon: float, tol: float, limit: int) -> int:
    """Second-order SMO (Fan, Chen and Lin 2005) on a block that fits in cache. Returns its iterations."""
    beta, residual, lower, upper = state[0], state[1], state[2], state[3]
    size = len(beta)
    diagonal, to_rise, to_fall, merit = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    floor = -BLOCKED  # always just under the largest rise, so that the rise's merit is positive
    for k in range(size):
        diagonal[k] = block[k, k] * scale
        to_rise[k] = rise_offset(beta[k], upper[k], epsilon)
        to_fall[k] = fall_offset(beta[k], lower[k], epsilon)
        floor = max(floor, residual[k] + to_rise[k] - tol)
    for k in range(size):
        merit[k] = max(residual[k] + to_rise[k] - floor, 0.0)
    for iteration in range(limit):
        i = position_of_largest(merit)
        row_i, rise = block[i], residual[i] + to_rise[i]
        violators = 0
        for k in range(size):
            gain = max(rise - residual[k] - to_fall[k], 0.0)
            violators += gain >= tol
            curvature = max(diagonal[i] + diagonal[k] - 2 * scale * row_i[k], SMALLEST_CURVATURE)
            merit[k] = gain * gain / curvature
        if violators == 0:
            return iteration
        j = position_of_largest(merit)
        row_j, fall = block[j], residual[j] + to_fall[j]
        curvature = max(diagonal[i] + diagonal[j] - 2 * scale * row_i[j], SMALLEST_CURVATURE)
        # A step stops at zero, where the slope of |beta| changes.
        ceiling, ground = 0.0 if beta[i] < 0 else upper[i], 0.0 if beta[j] > 0 else lower[j]
        step = min((rise - fall) / curvature, ceiling - beta[i], beta[j] - ground)
        beta[i] = ceiling if step >= ceiling - beta[i] else beta[i] + step
        beta[j] = ground if step >= beta[j] - ground else beta[j] - step
        for k in (i, j):
            to_rise[k] = rise_offset(beta[k], upper[k], epsilon)
            to_fall[k] = fall_offset(beta[k], lower[k], epsilon)
        floor = residual[j] + to_rise[j] - step * (scale * row_i[j] - diagonal[j]) - tol
        for k in range(size):
            residual[k] -= step * scale * (np.float64(row_i[k]) - np.float64(row_j[k]))
            merit[k] = max(residual[k] + to_rise[k] - floor, 0.0)
    return limit


@compiled
def descend(
    stored: np.ndarray,
    scale: float,
    state: np.ndarray,
    epsilon: float,
    tol: float,
    limit: int,
    rounds: int,
    steps: np.ndarray,
) -> tuple[int, float]:
    """Solve up to `rounds` working sets, in at most `limit` iterations, on the kernel ``stored * scale``.

    Returns the iterations taken and the gap that remains. `steps` is scratch space.
    """
    count = state.shape[1]
    if count <= WHOLE_PROBLEM_ROWS:
        iterations = minimise_block(stored, scale, state, epsilon, tol, limit)
        return iterations, choose_working_set(state, epsilon, BUCKETS)[1]
    room = np.empty(len(steps) ** 2, stored.dtype)
    iterations = 0
    while True:
        # The count varies, so that no two rows always share a bucket.
        chosen, gap = choose_working_set(state, epsilon, BUCKETS - 8 * (rounds % 3))
        if gap < tol or rounds == 0 or iterations >= limit:
            return iterations, gap
        rounds -= 1
        size = len(chosen)
        block, part = room[: size * size].reshape(size, size), np.empty((4, size))
        gather(stored, chosen, block)
        for field in range(4):
            for k in range(size):
                part[field, k] = state[field, chosen[k]]
        local_tol = max(0.9 * tol, LOCAL_GAP_SHARE * gap)
        iterations += minimise_block(block, scale, part, epsilon, local_tol, min(limit - iterations, 100 * size))
        changed = 0
        for k in range(size):
            row = chosen[k]
            if part[0, k] != state[0, row]:
                steps[changed] = (part[0, k] - state[0, row]) * scale
                state[0, row] = part[0, k]
                chosen[changed] = row
                changed += 1
        subtract_rows(stored, chosen[:changed], steps, state[1])
