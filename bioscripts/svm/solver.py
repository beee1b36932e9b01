"""The exact solver: many SVMs on one kernel matrix, within a memory budget.

If the matrix fits, and is worth it, it is stored once and every problem runs on it, one to a thread.
Otherwise each problem stores only the block of the rows that still want to move, and one pass of
freshly computed kernel values brings the residuals of all problems up to date.
"""

import warnings
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from tqdm import tqdm

from ._descent import FIRST_CHUNK, RESIDUAL, Descent
from .gram import Block, Gram
from .kernels import Kernel, KernelMachine, Matrix
from .problems import Problem, Solution, stack_solutions
from .resources import Resources, run_parallel

__all__ = ["SharedKernel"]

# Shares of the budget.
STORED_SHARE, SCRATCH_SHARE, CHUNK_SHARE, STATE_SHARE = 0.85, 0.05, 0.6, 0.1
STATE_BYTES_PER_ROW = 100
MOST_ROWS_IN_BATCH = 4_000_000
MOST_PROBLEMS_IN_PASS = 128
SMALLEST_CHUNK, LARGEST_CHUNK = 64, 20_000
ALWAYS_STORED_ROWS = 3000
# Chunking computes about this many kernel rows for each support vector.
ROWS_PER_SUPPORT_VECTOR = 2.0
PROGRESS_DELAY_SECONDS = 3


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
        self.tol, self.max_iter, self.verbose = tol, max_iter, verbose
        self.count, self.threads, self.budget = X.shape[0], resources.thread_count(), resources.budget_bytes()
        self.gram = Gram(X, kernel, largest_bound, tol, self.threads)
        self._stored: Block | None = None

    def solve(self, problems: Iterable[Problem], total: int | None = None) -> list[Solution]:
        """Problems are drawn a batch at a time, so a generator of thousands takes little memory."""
        solutions: list[Solution] = []
        hidden = False if self.verbose else None  # None: shown on a terminal only
        with tqdm(total=total, unit="SVM", delay=PROGRESS_DELAY_SECONDS, leave=False, disable=hidden) as bar:
            for batch in self._batches(problems):
                self._solve_batch(batch, bar)
                solutions += [descent.solution() for descent in batch]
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
            or not all(self._is_accurate(stored, solution.coef) for solution in solutions)
        ):
            return self.machine(solutions).outputs(self.gram.X, self.threads, rows)
        support, coef, intercept = stack_solutions(solutions)
        return stored.products(rows, support, coef, self.threads) + intercept

    def _is_accurate(self, block: Block, steps: np.ndarray) -> bool:
        return block.noise == 0 or block.noise * float(np.sqrt(np.square(steps).sum())) <= self.tol

    def _batches(self, problems: Iterable[Problem]) -> Iterator[list[Descent]]:
        capacity = min(MOST_ROWS_IN_BATCH, STATE_SHARE * self.budget / STATE_BYTES_PER_ROW)
        batch, rows = [], 0
        for problem in problems:
            batch.append(Descent(problem, self.tol, self.max_iter))
            rows += len(problem.rows)
            if rows >= capacity and len(batch) % self.threads == 0:
                yield batch
                batch, rows = [], 0
        if batch:
            yield batch

    def _solve_batch(self, batch: list[Descent], bar: tqdm) -> None:
        if self._stored is None and self._is_worth_storing(batch):
            self._stored = self.gram.block(np.arange(self.count))

        def advance(descent: Descent) -> Solution | None:
            stale = self._advance(descent, min(self.threads, len(pending)))
            bar.update(stale is None)
            return stale

        pending = [descent for descent in batch if not descent.is_unchanged]
        bar.update(len(batch) - len(pending))
        while pending:
            changes = run_parallel(advance, pending, self.threads)
            stale = [(descent, change) for descent, change in zip(pending, changes, strict=True) if change]
            for first in range(0, len(stale), MOST_PROBLEMS_IN_PASS):
                self._update_residuals(stale[first : first + MOST_PROBLEMS_IN_PASS])
            pending = [descent for descent, _ in stale if not descent.is_finished]
            bar.update(len(stale) - len(pending))

    def _is_worth_storing(self, batch: list[Descent]) -> bool:
        if self.count > self.gram.rows_within(STORED_SHARE * self.budget):
            return False
        if self.count <= ALWAYS_STORED_ROWS or not isinstance(self.gram.X, np.ndarray):
            return True
        # Compare values to compute: half the matrix, or some rows for each support vector.
        dense_work = sum(len(descent.rows) ** 2 for descent in batch) / self.count**2
        return dense_work > 10 or dense_work * ROWS_PER_SUPPORT_VECTOR * self._support_share(batch[0]) > 0.5

    def _support_share(self, descent: Descent) -> float:
        """The share of support vectors in a small sample. It only falls with more rows."""
        trial = Descent(descent.problem, self.tol, 100 * FIRST_CHUNK)
        members = trial.next_chunk(FIRST_CHUNK)
        block = self.gram.block(trial.rows[members])
        return float(np.mean(trial.improve(block, members, np.arange(len(members)), 0.1, 0) != 0))

    def _advance(self, descent: Descent, workers: int) -> Solution | None:
        """Improve one problem. Returns the change if its residuals must now be recomputed, else None."""
        room = self.gram.rows_within(SCRATCH_SHARE * self.budget / workers)
        if self._stored is not None:
            block, members, places = self._stored, np.arange(len(descent.rows)), descent.rows
        else:
            capacity = self.gram.rows_within(CHUNK_SHARE * self.budget / workers)
            members = descent.next_chunk(min(max(capacity, SMALLEST_CHUNK), LARGEST_CHUNK))
            block, places = self.gram.block(descent.rows[members]), np.arange(len(members))
        is_whole = len(members) == len(descent.rows)
        residual = descent.state[RESIDUAL].copy()
        steps = descent.improve(block, members, places, self.tol if is_whole else self.tol / 2, room)
        if is_whole and self._is_accurate(block, steps):
            return None
        descent.state[RESIDUAL] = residual
        return Solution(descent.rows[members[steps != 0]], steps[steps != 0], 0.0, 0, False)

    def _update_residuals(self, changes: list[tuple[Descent, Solution]]) -> None:
        is_used = np.zeros(self.count, bool)
        for descent, _ in changes:
            is_used[descent.rows] = True
        machine = self.machine([change for _, change in changes])
        moved = machine.outputs(self.gram.X, self.threads, np.flatnonzero(is_used))
        place = np.cumsum(is_used) - 1
        for column, (descent, _) in enumerate(changes):
            descent.state[RESIDUAL] -= moved[place[descent.rows], column]
