"""``pu-lib figures``: choose the notebooks, the data and the destination, then run them in order."""

import asyncio
import json
import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from pu_lib._common import CHECKOUT
from pu_lib.datasets.download import DataUnavailable
from pu_lib.datasets.loaders import load_lastfm_tags
from pu_lib.datasets.sources import DamagedData, data_home, locate
from pu_lib.recommenders.als import has_implicit
from pu_study.runner import notebook_files
from pu_study.runner.availability import FROM_ANOTHER_SITE, TAGS, folder_name, require_real
from pu_study.runner.execution import execute, failure
from pu_study.runner.lifetime import scratch_folder
from pu_study.runner.locations import WORKED_PROJECT, home, source_notebooks


@dataclass(frozen=True)
class Job:
    """One notebook to run, with the parameters to give it and the data sets that it needs."""

    path: Path
    source: NotebookNode
    parameters: dict[str, object]
    datasets: list[str]
    strict: bool = False  # a warning is a failure


def is_named(path: Path, name: str) -> bool:
    """Return whether a name means this notebook. "9", "class_prior" and the file's name all mean 09_class_prior."""
    wanted = Path(name).name.removesuffix(".ipynb").zfill(2)
    number = path.stem[:2]
    title = path.stem[3:]
    return wanted in (path.stem, number, title)


def select(names: Sequence[str]) -> list[Path]:
    """Return the notebooks with these numbers, names or file names, in order. No name means all numbered ones."""
    everything = [*source_notebooks(), WORKED_PROJECT]
    chosen = set()
    for name in names:
        matches = [path for path in everything if is_named(path, name)]
        if not matches:
            raise ValueError(
                f"There is no notebook {name!r}. Choose from {', '.join(path.stem for path in everything)}."
            )
        chosen.update(matches)
    return sorted(chosen or source_notebooks())


def plan(paths: Sequence[Path], quick: bool, given: Mapping[str, str]) -> list[Job]:
    """Make a job of each notebook. ``given`` holds the parameters from the command line, as text."""
    jobs = []
    known: set[str] = set()
    for path in paths:
        source = notebook_files.read(path)
        defaults = notebook_files.declared_parameters(source)
        known.update(defaults)
        parameters = dict(source.metadata.get("pu_lib", {}).get("quick", {})) if quick else {}
        for name in defaults.keys() & given.keys():
            parameters[name] = notebook_files.parse_value(name, given[name], defaults[name])
        datasets = notebook_files.needed_datasets(source, defaults | parameters)
        jobs.append(Job(path, source, parameters, datasets))
    if unknown := sorted(given.keys() - known):
        raise ValueError(
            f"No selected notebook has the parameter {', '.join(unknown)}. "
            f"They have: {', '.join(sorted(known)) or 'none'}."
        )
    return jobs


def choose_data(jobs: list[Job], data: str) -> tuple[list[Job], bool]:
    """Return the jobs that can run, and whether they must be simulated."""
    folders = {dataset: folder_name(dataset) for job in jobs for dataset in job.datasets}
    if data == "simulated":
        return jobs, True
    try:
        require_real(folders)
    except DataUnavailable as error:
        if data == "real":
            raise
        print(error)
    missing = {dataset for dataset, folder in folders.items() if not locate(folder)}
    if missing - FROM_ANOTHER_SITE:
        return jobs, True
    if TAGS in folders:
        try:
            load_lastfm_tags()
        except DamagedData as error:
            if all(TAGS in job.datasets for job in jobs):  # nothing else was asked for, so this is a failure
                raise
            print(error)
            missing.add(TAGS)
    for job in jobs:
        if lacking := sorted(missing.intersection(job.datasets)):
            print(
                f"Skipping {job.path.stem}, which needs {' and '.join(lacking)}. Its committed results stay "
                "as they are. --data simulated runs it on a stand-in."
            )
    return [job for job in jobs if missing.isdisjoint(job.datasets)], False


def kind_of_run(simulated: bool, custom: bool, quick: bool) -> str | None:
    """Return how a run departs from the full one on real data, or None if it does not.

    Only the full run may touch the committed files.
    """
    if simulated:
        return "simulated"
    if custom:
        return "custom"
    if quick:
        return "quick"
    if CHECKOUT and not has_implicit():
        return "without-als"
    return None


def destination(out: Path | None, kind: str | None) -> Path:
    """Return the folder for a run's results. ``out`` is the user's choice, and ``kind`` is from ``kind_of_run``."""
    if out is None:
        if kind:
            return home() / "build" / kind
        return CHECKOUT or home() / "build" / "study"
    if kind and out.resolve() == CHECKOUT:
        raise ValueError(f"A {kind} run may not replace the committed results. Choose another --out.")
    return out.resolve()


def refuse_to_overwrite_edits(jobs: Sequence[Job], out: Path) -> None:
    """Raise if running the jobs would replace a notebook that somebody has edited."""
    for job in jobs:
        copy = out / "notebooks" / job.path.name
        if notebook_files.was_edited(copy, job.source):
            raise ValueError(
                f"{copy} has been edited, and would be overwritten. Move it, or choose another --out."
            )


def refuse_warnings(path: Path, executed: NotebookNode) -> None:
    """Raise if a cell shows a warning that it is not meant to show."""
    for cell in executed.cells:
        if warning := notebook_files.unmeant_warning(cell):
            raise failure(path, cell.execution_count, cell.source, warning)


def kernel_variables(stage: Path, out: Path, simulated: bool, quick: bool) -> dict[str, str]:
    """Return the environment variables that tell a lesson which data to use, and where to write."""
    run = json.dumps({"stage": str(stage), "out": str(out), "simulated": simulated})
    variables = {"PU_STUDY_RUN": run, "PU_DATA": str(data_home()), "IPYTHONDIR": f"{stage}-ipython"}
    if quick:  # starting workers would take longer than the work
        variables["PU_WORKERS"] = os.environ.get("PU_WORKERS") or "1"
    return variables


def move_into_place(stage: Path, out: Path) -> None:
    """Move every file under ``stage`` to the same place under ``out``."""
    files = sorted(path for path in stage.rglob("*") if path.is_file())
    for file in files:
        target = out / file.relative_to(stage)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)


def run_in(
    scratch: Path, job: Job, out: Path, simulated: bool, quick: bool, await_turn: Callable[[], None]
) -> None:
    """Run one job in a staging folder, and move what it wrote into ``out`` only if it succeeds."""
    stage = scratch / job.path.stem
    (stage / "notebooks").mkdir(parents=True)
    staged = stage / "notebooks" / job.path.name
    nbformat.write(job.source, staged)

    variables = kernel_variables(stage, out, simulated, quick)
    executed = execute(staged, job.parameters, variables, scratch, await_turn)
    if job.strict:
        refuse_warnings(job.path, executed)

    notebook = notebook_files.make_stable(executed, job.source)
    if out != CHECKOUT:  # a later run can then tell whether somebody has edited this copy
        as_written = {"as_written": notebook_files.fingerprint(notebook)}
        notebook.metadata["pu_lib"] = notebook.metadata.get("pu_lib", {}) | as_written
    staged.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    refuse_to_overwrite_edits([job], out)  # again, since the copy may have been edited during the run
    move_into_place(stage, out)


def reads_results(job: Job) -> bool:
    """Return whether a notebook reads what the notebooks before it have saved."""
    return bool(job.source.metadata.get("pu_lib", {}).get("reads_results"))


def run_in_order(jobs: Sequence[Job], out: Path, simulated: bool, quick: bool) -> None:
    """Run the jobs on two threads, so that while a notebook runs, the next one's kernel gets ready.

    A quick notebook uses one core, so it waits for its turn only if it reads results, and then goes last.
    """
    failed = threading.Event()
    may_overlap = quick and not os.environ.get("PU_WORKERS")

    def run(job: Job, earlier: list[Future[None]]) -> None:
        def await_turn() -> None:
            if reads_results(job) or not may_overlap:
                wait(earlier)
            if failed.is_set():
                raise CancelledError
            # The line and its end go in one write, so that two threads' lines cannot mix.
            print(f"[{len(earlier) + 1}/{len(jobs)}] {job.path.stem}\n", end="", flush=True)

        try:
            if not failed.is_set():
                run_in(scratch, job, out, simulated, quick, await_turn)
        except BaseException:
            failed.set()
            raise
        finally:
            with suppress(RuntimeError):  # nbclient leaves this thread's loop open, to complain at exit
                asyncio.get_event_loop().close()

    runs: list[Future[None]] = []
    ordered = sorted(jobs, key=reads_results) if may_overlap else jobs
    scratch_parent = out / "build" if out == CHECKOUT else out
    with scratch_folder(scratch_parent) as scratch, ThreadPoolExecutor(2) as pool:
        for job in ordered:
            runs.append(pool.submit(run, job, runs.copy()))
        for finished in runs:
            with suppress(CancelledError):  # another notebook's failure says why
                finished.result()


def run_study(
    names: Sequence[str],
    out: Path | None,
    quick: bool,
    data: str,
    given: Mapping[str, str],
    *,
    strict: bool = False,
    answers: bool = False,
) -> None:
    """Run the named notebooks, or all the numbered ones, and say where the results are.

    ``data`` is the value of ``--data``, and ``given`` holds parameters as text. With ``strict`` a warning is a
    failure, and with ``answers`` the code of the folded answers runs too.
    """
    planned = []
    for job in plan(select(names), quick, given):
        source = notebook_files.with_answers(job.source) if answers else job.source
        planned.append(replace(job, strict=strict, source=source))
    jobs, simulated = choose_data(planned, data)
    if not jobs:
        return
    if not has_implicit():
        print("The package implicit (the als extra) is not installed, so no notebook will fit ALS or BPR.")
    kind = kind_of_run(simulated, custom=bool(given or answers), quick=quick)
    out = destination(out, kind)
    refuse_to_overwrite_edits(jobs, out)

    basis = "SIMULATED data" if simulated else "real data"
    print(f"Running {len(jobs)} of the notebooks on {basis}, into {out}", flush=True)
    started = time.monotonic()
    run_in_order(jobs, out, simulated, quick)
    seconds = time.monotonic() - started
    print(f"Finished on {basis} in {seconds:.0f} s. Figures and tables are in {out / 'figures'}")
    if skipped := [job.path.stem for job in planned if job not in jobs]:
        print(f"Skipped for lack of data: {', '.join(skipped)}.")
