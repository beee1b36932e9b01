"""The exact solver: many SVMs on one kernel matrix, within a memory budget.

If the matrix fits, and is worth it, it is stored once and every problem runs on it, one to a thread.
Otherwise each problem stores only the block of the rows that still want to move, and one pass of
freshly computed kernel values brings the residuals of all problems up to date.
"""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from ._descent import FIRST_CHUNK, LEAST_NOISE, RESIDUAL, Descent, solve_small
from .gram import Block, Gram
from .kernels import Kernel, KernelMachine, Matrix, spans
from .problems import Problem, Solution, stack_solutions
from .progress import Progress
from .resources import Resources, run_parallel

__all__ = ["SharedKernel"]

# Shares of the budget.
STORED_SHARE, SCRATCH_SHARE, CHUNK_SHARE, STATE_SHARE = 0.85, 0.05, 0.6, 0.1
STATE_BYTES_PER_ROW = 100
MOST_ROWS_IN_BATCH = 4_000_000
MOST_PROBLEMS_IN_PASS = 128
SMALLEST_CHUNK, LARGEST_CHUNK = 64, 45_000
ALWAYS_STORED_ROWS = 3000
# Chunking computes about this many kernel rows for each support vector.
ROWS_PER_SUPPORT_VECTOR = 1.6
# Costs of one kernel value, in units of one feature of its product. Storing costs more in a larger matrix,
# whose memory the system must first fetch and clear.
EXPONENTIAL_COST, ROWS_PER_STORING_COST = 40, 80
TINY_ROWS, TINY_BUDGET = 1000, 2**26
SMALL_ROWS, SMALL_WORK_PER_CALL = 600, 2_000_000  # work is the sum of squared sizes


class _Change(NamedTuple):
    descent: Descent
    steps: Solution
    is_stale: np.ndarray  # the rows whose residuals do not yet show these steps


def _are_small(problems: Sequence[Problem]) -> bool:
    return sum(len(problem.rows) for problem in problems) <= SMALL_ROWS * len(problems)


class SharedKernel:
    """Solves dual problems on rows of `X`, to LIBSVM's tolerance.

    `largest_bound` is the largest C that any problem will have: it sets the precision of the kernel.
    """

    def __init__(
        self,
        X: Matrix,
        kernel: Kernel,
        largest_bound: float,
        resources: Resources,
        tol: float = 1e-3,
        max_iter: int = -1,
        verbose: bool = False,
    ) -> None:
        self.tol, self.max_iter, self.verbose = float(tol), int(max_iter), verbose
        self.count, self.threads = X.shape[0], resources.thread_count()
        is_tiny = self.count <= TINY_ROWS and resources.memory_mb is None  # asking would take longer than fitting
        self.budget = TINY_BUDGET if is_tiny else resources.budget_bytes()
        self.gram = Gram(X, kernel, largest_bound, self.tol, self.threads)
        self._stored: Block | None = None

    def solve(self, problems: Iterable[Problem], total: int | None = None) -> list[Solution]:
        """Problems are drawn a batch at a time, so a generator of thousands takes little memory."""
        solutions: list[Solution] = []
        with Progress(total, "SVM", self.verbose) as self._progress:
            for batch in self._batches(problems):
                solutions += self._solve_batch(batch)
        if unfinished := sum(not solution.converged for solution in solutions):
            warnings.warn(
                f"{unfinished} of {len(solutions)} SVMs stopped at the iteration limit before they converged. "
                "Scale the features, lower C or raise max_iter.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return solutions

    def machine(self, solutions: Sequence[Solution]) -> KernelMachine:
        return self.gram.machine(*stack_solutions(solutions))

    def outputs(self, solutions: Sequence[Solution], rows: np.ndarray) -> np.ndarray:
        """Decision values, shape (rows, solutions), of rows of `X`: from the stored kernel where it serves."""
        stored = self._stored
        if (
            stored is None
            or len(solutions) > MOST_PROBLEMS_IN_PASS
            or any(stored.error(solution.coef) > self.tol for solution in solutions)
        ):
            return self.machine(solutions).outputs(self.gram.X, self.threads, rows)
        support, coef, intercept = stack_solutions(solutions)
        return stored.products(rows, support, coef, self.threads) + intercept

    def _batches(self, problems: Iterable[Problem]) -> Iterator[list[Problem]]:
        capacity = min(MOST_ROWS_IN_BATCH, STATE_SHARE * self.budget / STATE_BYTES_PER_ROW)
        batch, rows = [], 0
        for problem in problems:
            batch.append(problem)
            rows += len(problem.rows)
            if rows >= capacity and len(batch) % self.threads == 0:
                yield batch
                batch, rows = [], 0
        if batch:
            yield batch

    def _solve_batch(self, batch: list[Problem]) -> list[Solution]:
        if self._stored is None and self._is_worth_storing(batch):
            if _are_small(batch) and 4 * self.count**2 <= STORED_SHARE * self.budget:
                self.gram.is_compact = False  # they read little of it, and would each need a second pass
            self._stored = self.gram.block(np.arange(self.count), self._progress.report)
        solved = self._solve_small(batch)
        descents = [self._descent(problem) for problem, solution in zip(batch, solved, strict=True) if not solution]
        pending = [descent for descent in descents if not descent.is_unchanged]
        self._progress.advance(len(batch) - len(pending))

        workers = max(1, min(self.threads, len(pending)))
        capacity = min(max(self.gram.rows_within(CHUNK_SHARE * self.budget / workers), SMALLEST_CHUNK), LARGEST_CHUNK)
        # Fresh memory is slow to touch, so each worker's chunks reuse one piece. There is always one to take.
        spare = [self.gram.memory_for(min(capacity, self.count)) for _ in range(workers) if self._stored is None]

        def advance(descent: Descent) -> _Change | None:
            change = self._advance(descent, workers, capacity, spare)
            self._progress.advance(change is None)
            return change

        while pending:
            changes = list(filter(None, run_parallel(advance, pending, self.threads)))
            for span in spans(len(changes), MOST_PROBLEMS_IN_PASS):
                self._update_residuals(changes[span])
            pending = [change.descent for change in changes if not change.descent.is_finished]
            self._progress.advance(len(changes) - len(pending))
        others = (descent.solution() for descent in descents)
        return [solution or next(others) for solution in solved]

    def _descent(self, problem: Problem, max_iter: int | None = None) -> Descent:
        return Descent(problem, self.tol, max_iter or self.max_iter, self._progress.report)

    def _solve_small(self, batch: list[Problem]) -> list[Solution | None]:
        """The solutions of the small problems, and None for the others."""
        solved: list[Solution | None] = [None] * len(batch)
        if (stored := self._stored) is None:
            return solved
        small = [
            index
            for index, problem in enumerate(batch)
            if len(problem.rows) <= SMALL_ROWS and not problem.start and problem.epsilon == batch[0].epsilon
        ]
        work = sum(len(batch[index].rows) ** 2 for index in small)
        groups = [small[span] for span in spans(len(small), 1 + len(small) * SMALL_WORK_PER_CALL // (work + 1))]

        def solve_group(group: list[int]) -> None:
            solutions = solve_small([batch[index] for index in group], stored, self.tol, self.max_iter)
            for index, solution in zip(group, solutions, strict=True):
                solved[index] = solution if solution and stored.error(solution.coef) <= LEAST_NOISE * self.tol else None

        run_parallel(solve_group, groups, self.threads)
        return solved

    def _is_worth_storing(self, batch: list[Problem]) -> bool:
        if self.count > self.gram.rows_within(STORED_SHARE * self.budget):
            return False
        if self.count <= ALWAYS_STORED_ROWS or _are_small(batch) or not isinstance(self.gram.X, np.ndarray):
            return True
        # Either compute and store half the matrix, or compute some rows for each support vector.
        value_cost = EXPONENTIAL_COST + self.gram.X.shape[1]
        storing = (value_cost + self.count / ROWS_PER_STORING_COST) * self.count**2 / 2
        every_row = value_cost * sum(len(problem.rows) ** 2 for problem in batch)
        if storing < every_row / 30:
            return True
        support_rows = every_row * self._support_share(batch[0])
        second_pass = min(support_rows, value_cost * self.count**2) if self.gram.needs_second_pass else 0
        return storing + second_pass < ROWS_PER_SUPPORT_VECTOR * support_rows

    def _support_share(self, problem: Problem) -> float:
        """The share of support vectors in a small sample. It only falls with more rows."""
        trial = self._descent(problem, 100 * FIRST_CHUNK)
        members = trial.next_chunk(FIRST_CHUNK)[0]
        block = self.gram.block(trial.rows[members], self._progress.report)
        return float(np.mean(trial.improve(block, members, np.arange(len(members)), 0.1, 0) != 0))

    def _advance(self, descent: Descent, workers: int, capacity: int, spare: list[np.ndarray]) -> _Change | None:
        """Improve one problem. Returns the change if some of its residuals must now be recomputed."""
        room = self.gram.rows_within(SCRATCH_SHARE * self.budget / workers)
        before, is_stale = descent.state[RESIDUAL].copy(), np.ones(len(descent.rows), bool)
        if (block := self._stored) is not None:
            members = np.arange(len(descent.rows))
            steps = descent.improve(block, members, descent.rows, self.tol, room)
        else:
            members, tol = descent.next_chunk(capacity)
            memory = spare.pop()
            block = self.gram.block(descent.rows[members], self._progress.report, memory)
            steps = descent.improve(block, members, np.arange(len(members)), tol, room)
            spare.append(memory)
        is_stale[members] = not descent.absorb(block.error(steps))
        if not is_stale.any() and descent.is_finished:
            return None
        descent.state[RESIDUAL, is_stale] = before[is_stale]
        return _Change(descent, Solution(descent.rows[members[steps != 0]], steps[steps != 0], 0.0, 0, False), is_stale)

    def _update_residuals(self, changes: list[_Change]) -> None:
        self._progress.report("checking all rows")
        is_needed = np.zeros(self.count, bool)
        for descent, _, is_stale in changes:
            is_needed[descent.rows[is_stale]] = True
        machine = self.gram.machine(*stack_solutions([change.steps for change in changes]), as_stored=True)
        moved = machine.outputs(self.gram.X, self.threads, np.flatnonzero(is_needed))
        place = np.cumsum(is_needed) - 1
        for column, (descent, _, is_stale) in enumerate(changes):
            descent.state[RESIDUAL, is_stale] -= moved[place[descent.rows[is_stale]], column]
