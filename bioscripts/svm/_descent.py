"""One dual problem on its way to the optimum."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from . import _smo
from .gram import Block
from .problems import Problem, Solution
from .resources import check_interrupt

BETA, RESIDUAL, LOWER, UPPER = range(4)

ITERATIONS_PER_CALL = 2000  # between calls, Python can shrink the problem or stop
SMALL_PROBLEM_ITERATIONS = 50_000
# Rows move to a block of their own when they are at most this share of their present block.
SHRUNK_SHARE, SHRINK_MARGIN = 0.2, 0.5
FIRST_CHUNK, CHUNK_GROWTH, CHUNK_SLACK = 1024, 5, 1.5
# While the gap is this wide, or a chunk leaves out rows that want to move, it is solved only roughly.
ROUGH_GAP, ROUGH_GAP_SHARE = 1.0, 0.03
LEAST_NOISE = 0.2  # in tolerances: this much error in a residual never matters
# Steps overshoot, as in successive over-relaxation: the more, the more iterations each free row has needed.
OVERSHOOT, ITERATIONS_PER_FREE_ROW = (1.1, 1.65), (4, 8)
# Only for problems that would otherwise never end: LIBSVM stops at a tenth of this.
ITERATION_LIMIT, ITERATION_LIMIT_PER_ROW = 100_000_000, 1000


def solve_small(problems: Sequence[Problem], block: Block, tol: float, max_iter: int) -> list[Solution | None]:
    """Many small problems in one compiled call, since Python would take longer than they do.

    They have one epsilon. One that needs many iterations gives None, and is left to a `Descent`.
    """
    starts = np.cumsum([0, *(len(problem.rows) for problem in problems)])
    rows, states = np.concatenate([problem.rows for problem in problems]), np.zeros((4, starts[-1]))
    for field, name in ((RESIDUAL, "target"), (LOWER, "lower"), (UPPER, "upper")):
        np.concatenate([getattr(problem, name) for problem in problems], out=states[field])
    limit = SMALL_PROBLEM_ITERATIONS if max_iter < 0 else min(max_iter, SMALL_PROBLEM_ITERATIONS)
    results = _smo.solve_small(block.arrays, starts, rows, states, problems[0].epsilon, tol, limit)
    (used,) = states[BETA].nonzero()
    support, coef = rows[used], states[BETA, used]
    return [
        Solution(support[first:last], coef[first:last], intercept, int(iterations), True) if gap < tol else None
        for (first, last), (iterations, gap, intercept) in zip(
            pairwise(used.searchsorted(starts).tolist()), results.tolist(), strict=True
        )
    ]


def _free_rows(state: np.ndarray) -> np.ndarray:
    return _smo.is_free.py_func(state[BETA], state[LOWER], state[UPPER])


class Descent:
    """The coefficients and residuals of a problem, and the steps that improve them."""

    def __init__(self, problem: Problem, tol: float, max_iter: int, report: Callable[[str], None]) -> None:
        self.problem, self.rows, self.epsilon, self.tol, self.report = (
            problem,
            problem.rows,
            problem.epsilon,
            tol,
            report,
        )
        self.state = np.array([np.zeros(len(self.rows)), problem.target, problem.lower, problem.upper])
        self.iterations, self.error = 0, 0.0
        # Rows that are not support vectors can go without changing anything.
        self.is_unchanged = bool(problem.start and np.isin(problem.start.support, self.rows, kind="table").all())
        self.limit = max_iter if max_iter >= 0 else ITERATION_LIMIT + ITERATION_LIMIT_PER_ROW * len(self.rows)

    @property
    def is_finished(self) -> bool:
        gap, _, free = _smo.survey(self.state, self.epsilon)
        return self.iterations >= self.limit or gap < self.tol * (
            _smo.FEW_FREE_TOLERANCE if free <= _smo.FEW_FREE else 1
        )

    def solution(self) -> Solution:
        if self.problem.start and self.is_unchanged:
            return replace(self.problem.start, iterations=0)
        (support,), (gap, intercept, _) = self.state[BETA].nonzero(), _smo.survey(self.state, self.epsilon)
        return Solution(self.rows[support], self.state[BETA, support], intercept, self.iterations, gap < self.tol)

    def absorb(self, error: float) -> bool:
        """Whether the residuals can carry this error too. If they can, it is counted.

        The smaller the share of support vectors that are free, the more an error moves the function.
        """
        free_share = _smo.survey(self.state, self.epsilon)[2] / max(int(np.count_nonzero(self.state[BETA])), 1)
        total = math.hypot(self.error, error)
        if error and total > self.tol * min(max(3 * free_share, LEAST_NOISE), 1):
            return False
        self.error = total
        return True

    def next_chunk(self, capacity: int) -> tuple[np.ndarray, float]:
        """The members to optimise next: those that are free or want to move, then the nearest to it.

        Also the tolerance that they are worth, since the rows that are left out will undo finer work.
        """
        count = len(self.rows)
        if count <= min(capacity, 3 * FIRST_CHUNK):
            return np.arange(count), self.tol
        gap, intercept, _ = _smo.survey(self.state, self.epsilon)
        violation, free = _smo.violations(self.state, self.epsilon, intercept), _free_rows(self.state)
        moving = free | (violation > -self.tol)
        wanted = min(int(CHUNK_SLACK * moving.sum()), CHUNK_GROWTH * int(np.count_nonzero(self.state[BETA])))
        size = min(capacity, count, max(FIRST_CHUNK, wanted))
        # Among more violators than fit, a random sample guides better than the worst, which are outliers.
        luck = np.random.default_rng(self.iterations).random(count)
        rank = np.where(moving, 1 + luck + free * (2 * free.sum() < size), violation)
        # The worst pair must be among them, or the chunk might already be optimal.
        rank[_smo.choose_working_set(self.state[RESIDUAL], *_smo.offsets(self.state, self.epsilon), 16)[0]] = np.inf
        tol = max(min(self.tol, gap) / 2, ROUGH_GAP_SHARE * gap * (moving.sum() > size or gap > ROUGH_GAP))
        return np.sort(np.argpartition(-rank, size - 1)[:size]), float(tol)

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
        if self._minimise(block, state, tol, room) <= _smo.FEW_FREE and tol <= self.tol:
            self._minimise(block, state, tol * _smo.FEW_FREE_TOLERANCE, room)
        steps = state[BETA, places] - self.state[BETA, members]
        self.state[:, members] = state[:, places]
        return steps

    def _feasible_start(self, start: Solution) -> np.ndarray:
        """The coefficients of `start` on these rows. Free ones, then others, make up for the rows that are gone."""
        state, is_kept = self.state.copy(), np.isin(start.support, self.rows, kind="table")
        state[BETA, np.searchsorted(self.rows, start.support[is_kept])] = start.coef[is_kept]
        missing = start.coef[~is_kept].sum()
        order = np.lexsort((state[BETA] == 0, ~_free_rows(state)))
        bound = state[UPPER if missing > 0 else LOWER, order]
        slack = np.abs(bound - state[BETA, order])
        taken = np.clip(abs(missing) - (np.cumsum(slack) - slack), 0, slack)
        state[BETA, order] = np.where(taken == slack, bound, state[BETA, order] + np.sign(missing) * taken)
        return state[BETA]

    def _minimise(self, block: Block, state: np.ndarray, tol: float, room: int) -> int:
        """Returns the number of free rows."""
        scratch: np.ndarray = np.empty(4 * _smo.MOST_BUCKETS, block.step_dtype)
        shrunk_at, is_tiny = self.iterations, len(block) <= _smo.WHOLE_PROBLEM_ROWS
        while True:
            gap, intercept, free = _smo.survey(state, self.epsilon)
            if gap < tol or self.iterations >= self.limit:
                return free
            check_interrupt()
            self.report(f"gap {gap:.2g}, to reach {self.tol:g}")
            # Copying a row costs about as much as an iteration, so shrink only after that many have passed.
            largest = 0 if is_tiny else min(room, SHRUNK_SHARE * len(block), self.iterations - shrunk_at)
            if free < largest:
                active = np.flatnonzero(_smo.violations(state, self.epsilon, intercept) > -SHRINK_MARGIN * gap)
                if len(active) <= largest:
                    self._minimise_part(block, state, active, tol, room)
                    shrunk_at = self.iterations
                    continue
            overshoot = float(np.interp(self.iterations / (free + 1), ITERATIONS_PER_FREE_ROW, OVERSHOOT))
            limit = min(SMALL_PROBLEM_ITERATIONS if is_tiny else ITERATIONS_PER_CALL, self.limit - self.iterations)
            # Rounding can leave a gap that no step closes; the count must still reach its limit.
            self.iterations += _smo.descend(block.arrays, state, self.epsilon, tol, limit, overshoot, scratch) or limit

    def _minimise_part(self, block: Block, state: np.ndarray, active: np.ndarray, tol: float, room: int) -> None:
        part = np.ascontiguousarray(state[:, active])
        self._minimise(block.part(active), part, 0.9 * tol, room)
        steps = part[BETA] - state[BETA, active]
        state[BETA, active] = part[BETA]
        block.subtract(active[steps != 0], steps[steps != 0], state[RESIDUAL])
