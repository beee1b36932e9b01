"""One dual problem on its way to the optimum."""

from dataclasses import replace

import numpy as np

from . import _smo
from .gram import Block
from .problems import Problem, Solution
from .resources import check_interrupt

BETA, RESIDUAL, LOWER, UPPER = range(4)

ROUNDS_PER_CALL = 24  # between them, Python can shrink the problem or stop
ITERATIONS_PER_CALL = 200_000
# Rows move to a block of their own when they are at most this share of their present block.
SHRUNK_SHARE = 0.2
SHRINK_MARGIN = 0.5
# Where few free rows pin the function down, it is far less exact than their residuals. Finer work is cheap there.
FEW_FREE, FEW_FREE_TOLERANCE = 128, 0.2
FIRST_CHUNK, CHUNK_GROWTH, CHUNK_SLACK = 1024, 4, 1.5
# Only for problems that would otherwise never end: LIBSVM stops at a tenth of this.
ITERATION_LIMIT, ITERATION_LIMIT_PER_ROW = 100_000_000, 1000


def violations(state: np.ndarray, epsilon: float) -> np.ndarray:
    """How strongly each row asks to move. Negative: how firmly it rests at a bound."""
    rise, fall = _smo.rises_and_falls(state, epsilon)
    intercept = intercept_of(state, rise, fall)
    return np.maximum(rise - intercept, intercept - fall)


def is_free(state: np.ndarray) -> np.ndarray:
    return (state[BETA] != 0) & (state[BETA] > state[LOWER]) & (state[BETA] < state[UPPER])


def intercept_of(state: np.ndarray, rise: np.ndarray, fall: np.ndarray) -> float:
    if (free := is_free(state)).any():
        return float(rise[free].mean())
    # With one class alone, only one side is bounded, and every output is that class's sign.
    edges = [edge for edge in (rise.max(initial=-np.inf), fall.min(initial=np.inf)) if abs(edge) < _smo.BLOCKED / 2]
    return float(sum(edges) / max(len(edges), 1))


class Descent:
    """The coefficients and residuals of a problem, and the steps that improve them."""

    def __init__(self, problem: Problem, tol: float, max_iter: int) -> None:
        self.problem, self.rows, self.epsilon, self.tol = problem, problem.rows, problem.epsilon, tol
        self.state = np.array([np.zeros(len(self.rows)), problem.target, problem.lower, problem.upper])
        self.iterations = 0
        # Rows that are not support vectors can go without changing anything.
        self.is_unchanged = bool(problem.start and np.isin(problem.start.support, self.rows, kind="table").all())
        self.limit = max_iter if max_iter >= 0 else ITERATION_LIMIT + ITERATION_LIMIT_PER_ROW * len(self.rows)

    @property
    def is_optimal(self) -> bool:
        return _smo.choose_working_set(self.state, self.epsilon, _smo.BUCKETS)[1] < self.tol

    @property
    def is_finished(self) -> bool:
        return self.iterations >= self.limit or self.is_optimal

    def solution(self) -> Solution:
        if self.problem.start and self.is_unchanged:
            return replace(self.problem.start, iterations=0)
        support = np.flatnonzero(self.state[BETA])
        intercept = intercept_of(self.state, *_smo.rises_and_falls(self.state, self.epsilon))
        coef = self.state[BETA, support]
        return Solution(self.rows[support], coef, intercept, self.iterations, self.is_optimal)

    def next_chunk(self, capacity: int) -> np.ndarray:
        """The members to optimise next: those that are free or want to move, then the nearest to it."""
        count = len(self.rows)
        if count <= min(capacity, 3 * FIRST_CHUNK):
            return np.arange(count)
        violation, free = violations(self.state, self.epsilon), is_free(self.state)
        moving = free | (violation > -self.tol)
        wanted = min(int(CHUNK_SLACK * moving.sum()), CHUNK_GROWTH * int(np.count_nonzero(self.state[BETA])))
        size = min(capacity, count, max(FIRST_CHUNK, wanted))
        # Among more violators than fit, a random sample guides better than the worst, which are outliers.
        luck = np.random.default_rng(self.iterations).random(count)
        rank = np.where(moving, 1 + luck + free * (2 * free.sum() < size), violation)
        worst, _ = _smo.choose_working_set(self.state, self.epsilon, _smo.BUCKETS // 4)
        return np.union1d(np.argpartition(-rank, size - 1)[:size], worst)

    def improve(self, block: Block, members: np.ndarray, places: np.ndarray, tol: float, room: int) -> np.ndarray:
        """Optimise the `members` of this problem, which are rows `places` of `block`. Returns their steps.

        Only the members' residuals are kept up to date. `room` is the side of the largest block it may make.
        """
        if len(places) <= min(room, SHRUNK_SHARE * len(block)):
            block, places = block.part(places), np.arange(len(places))
        # Any other row of the block has both bounds at zero, and so never moves.
        state = np.zeros((4, len(block)))
        state[:, places] = self.state[:, members]
        if self.problem.start and not self.iterations and len(members) == len(self.rows):
            start = self._feasible_start(self.problem.start)
            state[BETA, places] = start
            block.subtract(places[start != 0], start[start != 0], state[RESIDUAL])
        self._minimise(block, state, tol, room)
        if np.count_nonzero(is_free(state)) <= FEW_FREE:
            self._minimise(block, state, tol * FEW_FREE_TOLERANCE, room)
        steps = state[BETA, places] - self.state[BETA, members]
        self.state[:, members] = state[:, places]
        return steps

    def _feasible_start(self, start: Solution) -> np.ndarray:
        """The coefficients of `start` on these rows. Free ones, then others, make up for the rows that are gone."""
        state, is_kept = self.state.copy(), np.isin(start.support, self.rows, kind="table")
        state[BETA, np.searchsorted(self.rows, start.support[is_kept])] = start.coef[is_kept]
        missing = start.coef[~is_kept].sum()
        order = np.lexsort((state[BETA] == 0, ~is_free(state)))
        bound = state[UPPER if missing > 0 else LOWER, order]
        slack = np.abs(bound - state[BETA, order])
        taken = np.clip(abs(missing) - (np.cumsum(slack) - slack), 0, slack)
        state[BETA, order] = np.where(taken == slack, bound, state[BETA, order] + np.sign(missing) * taken)
        return state[BETA]

    def _minimise(self, block: Block, state: np.ndarray, tol: float, room: int) -> None:
        scratch: np.ndarray = np.empty(2 * _smo.BUCKETS, block.step_dtype)
        shrunk_at = self.iterations
        while self.iterations < self.limit:
            check_interrupt()
            limit = min(ITERATIONS_PER_CALL, self.limit - self.iterations)
            iterations, gap = _smo.descend(
                block.values, block.scale, state, self.epsilon, tol, limit, ROUNDS_PER_CALL, scratch
            )
            self.iterations += iterations
            if gap < tol:
                return
            active = np.flatnonzero(violations(state, self.epsilon) > -SHRINK_MARGIN * gap)
            # Copying a row costs about as much as an iteration, so shrink only after that many have passed.
            largest = min(room, SHRUNK_SHARE * len(block), self.iterations - shrunk_at)
            if len(block) > _smo.WHOLE_PROBLEM_ROWS and len(active) <= largest:
                part = np.ascontiguousarray(state[:, active])
                self._minimise(block.part(active), part, 0.9 * tol, room)
                steps = part[BETA] - state[BETA, active]
                state[BETA, active] = part[BETA]
                block.subtract(active[steps != 0], steps[steps != 0], state[RESIDUAL])
                shrunk_at = self.iterations
