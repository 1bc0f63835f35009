"""Running a sweep: each row's class is built once, and its cells are then taken from the log or solved."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from math import inf

from dimsolve.proofs.verification import Subject
from dimsolve.support import machine
from dimsolve.support.errors import InputError
from dimsolve.support.fractions import Value, in_full
from dimsolve.support.progress import Report
from dimsolve.support.run_log import Record, RunLog
from dimsolve.support.running import Failure, Runner
from dimsolve.support.stopping import INTERRUPT
from dimsolve.workbench.cell import Cell, point_text
from dimsolve.workbench.cell_tasks import BuildTask, Built, SolveTask, SweepWorker, cell_fields, is_short
from dimsolve.workbench.computed import Measured, SolvedLine
from dimsolve.workbench.proof_folder import Proof, ProofFolder, file_name
from dimsolve.workbench.sweep_plan import CellTask, GridPoint, SweepPlan, SweepRequest

_BUILDS_AT_ONCE = 32  # on an executor whose size is not known
_MEMORY_SHARE = 4  # no row begins while the classes of unfinished ones take this part of the memory


class SweepRun:
    """`is_named` says that the source is the catalog's, where a name and its parameters settle the class.

    To choose the models, no class is built in advance. Once one calls for others, the earlier rows are done again.
    """

    def __init__(self, request: SweepRequest, worker: SweepWorker, folder: ProofFolder | None, is_named: bool) -> None:
        self._request = request
        self._worker = worker
        self._folder = folder
        self._is_named = is_named
        self._traits = frozenset[str]()
        self.plan = request.plan(request.names(self._traits))
        self._planned: dict[str, SweepPlan] = {}  # the plan by which each row was begun
        self._outcomes: dict[str, Record | Failure] = {}  # by the name of the cell
        self._measured: dict[str, Measured] = {}  # by row
        self._earlier_rows = {
            name for name, row in self.plan.rows.items() if folder is not None and folder.has_files(row.arguments)
        }
        if folder is not None:
            folder.refuse_other_points(row.arguments for row in self.plan.rows.values())

    def run(self, runner: Runner, log: RunLog, tell: Report) -> None:
        """Fill in every cell. The table of proofs is written even if the run is stopped."""
        self._log = log
        self._tell = tell
        self._restart_count()
        tell(0, self._total)
        try:
            # These come first, so that no file joins those of another source.
            self._do(runner, [row for row in self.plan.rows if row in self._earlier_rows])
            while rows := [row for row in self.plan.rows if self._planned.get(row) is not self.plan]:
                self._do(runner, rows)
        finally:
            for row in self.plan.rows:
                self._carry_bounds(row)
            if self._folder is not None:
                self._folder.write_table(self._request.own, map(self._files_of, self.plan.rows))

    def lines(self) -> Iterator[SolvedLine]:
        """Yield what is known at each point of the grid."""
        width = len(self.plan.columns)
        for start in range(0, len(self.plan.places), width):
            places = self.plan.places[start : start + width]
            point, row, _, _ = places[0]
            cells = {column: self._cell(point, row, column, cell) for _, _, column, cell in places}
            files = {} if self._folder is None else {column: self._file(row, cell) for _, _, column, cell in places}
            # A class that is given by a rule has sizes only if a cell has listed it.
            listed = next((cell for cell in cells.values() if cell.hypotheses is not None), None)
            sizes = {} if listed is None else {"hypotheses": listed.hypotheses, "instances": listed.instances}
            yield SolvedLine(point, cells, {**sizes, **self._measured.get(row, {})}, files)

    def _cell(self, point: GridPoint, row: str, column: str, cell: CellTask) -> Cell:
        """Return a cell of the table. One that has no outcome was interrupted."""
        outcome = self._outcomes.get(cell.name)
        if outcome is None:
            return Cell(point, column, stopped=INTERRUPT)
        if isinstance(outcome, Failure):
            return Cell(point, column, error=outcome.message)
        fields = cell_fields(outcome)
        proved = None
        if self._folder is not None:
            proved = self._folder.proves(self._file(row, cell), fields["lower"], fields["upper"])
        return Cell(point, column, **fields, proved=proved)

    def _carry_bounds(self, row: str) -> None:
        """Give each stopped cell of a row the best lower bound that holds on from a shorter horizon, and its proof."""
        timed = [cell for cell in self.plan.rows[row].cells.values() if cell.horizon is not None]
        best: dict[str, tuple[Value, CellTask]] = {}  # so far, by the name of the quantity
        for cell in sorted(timed, key=lambda cell: cell.horizon or 0):
            outcome = self._outcomes.get(cell.name)
            if not isinstance(outcome, dict):
                continue
            fields = cell_fields(outcome)
            lower, shorter = best.get(str(cell.quantity), (-inf, cell))
            if lower > fields["lower"]:
                stopped = None if lower == fields["upper"] else fields["stopped"]
                self._raise_bound(row, cell, shorter, outcome | {"lower": in_full(lower), "stopped": stopped})
            elif outcome.get("holds_for_longer"):
                best[str(cell.quantity)] = fields["lower"], cell

    def _raise_bound(self, row: str, cell: CellTask, shorter: CellTask, outcome: Record) -> None:
        if self._folder is not None and (proof := self._folder.joined(self._file(row, shorter), self._file(row, cell))):
            self._folder.put(self._file(row, cell), proof, self._worker.solving.time_limit)
            outcome["proof"] = proof.record()
        self._outcomes[cell.name] = outcome
        self._log.add(cell.key, outcome)

    def _do(self, runner: Runner, rows: list[str]) -> None:
        if not rows:
            return
        queue = _Queue(map(self._build_task, rows), runner.size or _BUILDS_AT_ONCE)
        with closing(runner.results(self._worker, queue)) as results:
            for task, result in results:
                if isinstance(task, SolveTask):
                    self._solved(task, queue.finish_cell(task.row), result)
                    continue
                queue.finish_build()
                if isinstance(result, Failure):
                    self._not_built(task.row, result)
                else:
                    queue.add_cells(task.row, result, self._built(task.row, result))

    def _build_task(self, row: str) -> BuildTask:
        arguments, cells = self.plan.rows[row]
        own = {str(cell.quantity): cell.quantity for cell in cells.values() if cell.quantity.runs_own_code}
        return BuildTask(row, arguments, tuple(own.values()))

    def _not_built(self, row: str, failure: Failure) -> None:
        if row in self._earlier_rows:
            place = point_text(self.plan.rows[row].arguments)
            raise InputError(f"the folder has proofs for {place}, where the source now fails: {failure.message}")
        for cell in self._begin(row):
            self._note(cell, failure)

    def _built(self, row: str, built: Built) -> list[CellTask]:
        """Take what the log has of a row, and return the cells that are left to solve."""
        self._see(built.traits)
        self._measured[row] = built.measured
        if row in self._earlier_rows:
            self._read_files(row, built)
        left = []
        for cell in self._begin(row):
            if logged := self._logged(row, cell, built):
                self._note(cell, logged)
            else:
                left.append(cell)
        return left

    def _see(self, traits: frozenset[str]) -> None:
        """Plan again if a class's traits call for other models."""
        if traits <= self._traits:
            return
        before = self._request.names(self._traits)
        self._traits |= traits
        names = self._request.names(self._traits)
        if [name.text for name in names] != [name.text for name in before]:
            self.plan = self._request.plan(names)
            self._restart_count()

    def _begin(self, row: str) -> Iterable[CellTask]:
        self._planned[row] = self.plan
        cells = self.plan.rows[row].cells
        for name in cells:  # those of an earlier plan may be of another class
            self._outcomes.pop(name, None)
        return cells.values()

    def _read_files(self, row: str, built: Built) -> None:
        assert self._folder is not None
        arguments, cells = self.plan.rows[row]
        H = built.H.open()
        family = None
        with suppress(InputError):  # the cells that need it will say why it does not fit
            family = self._worker.family_for(H)
        models = {self._file(row, cell): cell.quantity.model for cell in cells.values()}
        self._folder.read_files(arguments, lambda name: Subject(H, models.get(name), family))

    def _logged(self, row: str, cell: CellTask, built: Built) -> Record | None:
        """Return the log's result for this very class and these very rules, unless there is more to get by solving."""
        identity = self._identity(cell, built)

        def fits(result: Record) -> bool:
            if "table" not in result:  # earlier releases left it out for the catalog's classes
                return self._is_named and not cell.quantity.runs_own_code
            return None not in identity.values() and identity.items() <= result.items()

        logged = self._log.get(cell.key, fits)
        if logged is None:
            return None
        was_stopped = logged["stopped"] if self._folder is None else is_short(logged)
        if was_stopped and self._worker.solving.differs_from(logged):
            return None
        return logged if self._folder is None or self._folder.holds(self._file(row, cell), logged) else None

    def _solved(self, task: SolveTask, built: Built, result: tuple[Record, Proof | None] | Failure) -> None:
        outcome: Record | Failure
        if isinstance(result, Failure):
            outcome = result
        else:
            record, proof = result
            outcome = record | self._identity(task.cell, built)
            if self._folder is not None and proof is not None:
                self._folder.put(self._file(task.row, task.cell), proof, self._worker.solving.time_limit)
            self._log.add(task.cell.key, outcome)
        if self._planned[task.row] is self.plan:
            self._note(task.cell, outcome)

    def _note(self, cell: CellTask, outcome: Record | Failure) -> None:
        self._outcomes[cell.name] = outcome
        self._done += 1
        self._tell(self._done, self._total)

    def _identity(self, cell: CellTask, built: Built) -> Record:
        """Return what a logged result must say to be about this class and these rules."""
        if not cell.quantity.runs_own_code:
            return built.identity
        return built.identity | {"rules": built.rules.get(str(cell.quantity))}

    def _file(self, row: str, cell: CellTask) -> str:
        return file_name(self.plan.rows[row].arguments, cell.quantity, cell.horizon)

    def _files_of(self, row: str) -> tuple[GridPoint, list[str]]:
        arguments, cells = self.plan.rows[row]
        return arguments, [self._file(row, cell) for cell in cells.values()]

    def _restart_count(self) -> None:
        self._done = 0
        self._total = sum(len(row.cells) for row in self.plan.rows.values())


class _Queue(Iterator[BuildTask | SolveTask]):
    """The tasks that may start now. Cells come before further classes, so that few classes are held at a time."""

    def __init__(self, builds: Iterator[BuildTask], at_once: int) -> None:
        self._builds = builds
        self._room = at_once
        self._cells: deque[SolveTask] = deque()
        self._open: dict[str, tuple[Built, int]] = {}  # each row's class, and the number of its unfinished cells

    def __next__(self) -> BuildTask | SolveTask:
        if self._cells:
            return self._cells.popleft()
        held = sum(built.size for built, _ in self._open.values())
        if not self._room or held > machine.memory() // _MEMORY_SHARE:
            raise StopIteration
        build = next(self._builds)
        self._room -= 1
        return build

    def finish_build(self) -> None:
        self._room += 1

    def add_cells(self, row: str, built: Built, cells: list[CellTask]) -> None:
        if cells:
            self._open[row] = built, len(cells)
            self._cells += (SolveTask(row, cell, built.H) for cell in cells)

    def finish_cell(self, row: str) -> Built:
        """Note that a cell of the row is done, and return the row's class."""
        built, left = self._open.pop(row)
        if left > 1:
            self._open[row] = built, left - 1
        return built
