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
    path: Path
    source: NotebookNode
    parameters: dict[str, object]
    datasets: list[str]
    strict: bool = False  # a warning is a failure


def select(names: Sequence[str]) -> list[Path]:
    """Notebooks by number, name or file name, in the study's order. No name means all numbered ones."""
    everything, chosen = [*source_notebooks(), WORKED_PROJECT], set()
    for name in names:
        stem = Path(name).name.removesuffix(".ipynb")
        matches = [path for path in everything if stem.zfill(2) in (path.stem, path.stem[:2], path.stem[3:])]
        if not matches:
            raise ValueError(
                f"There is no notebook {name!r}. Choose from {', '.join(path.stem for path in everything)}."
            )
        chosen.update(matches)
    return sorted(chosen or source_notebooks())


def plan(paths: Sequence[Path], quick: bool, given: Mapping[str, str]) -> list[Job]:
    jobs = []
    known: set[str] = set()
    for path in paths:
        source = notebook_files.read(path)
        defaults = notebook_files.declared_parameters(source)
        known.update(defaults)
        parameters = dict(source.metadata.get("pu_lib", {}).get("quick", {})) if quick else {}
        for name in defaults.keys() & given.keys():
            parameters[name] = notebook_files.parse_value(name, given[name], defaults[name])
        jobs.append(
            Job(path, source, parameters, notebook_files.needed_datasets(source, defaults | parameters))
        )
    if unknown := sorted(given.keys() - known):
        raise ValueError(
            f"No selected notebook has the parameter {', '.join(unknown)}. "
            f"They have: {', '.join(sorted(known)) or 'none'}."
        )
    return jobs


def choose_data(jobs: list[Job], data: str) -> tuple[list[Job], bool]:
    """The jobs that can run, and whether they must be simulated."""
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
    """How a run departs from the full one on real data, which alone may touch the committed files."""
    departures = {
        "simulated": simulated,
        "custom": custom,
        "quick": quick,
        "without-als": CHECKOUT and not has_implicit(),
    }
    return next((kind for kind, applies in departures.items() if applies), None)


def destination(out: Path | None, kind: str | None) -> Path:
    if out is None:
        return home() / "build" / kind if kind else CHECKOUT or home() / "build" / "study"
    if kind and out.resolve() == CHECKOUT:
        raise ValueError(f"A {kind} run may not replace the committed results. Choose another --out.")
    return out.resolve()


def refuse_to_overwrite_edits(jobs: Sequence[Job], out: Path) -> None:
    for job in jobs:
        if notebook_files.was_edited(copy := out / "notebooks" / job.path.name, job.source):
            raise ValueError(
                f"{copy} has been edited, and would be overwritten. Move it, or choose another --out."
            )


def refuse_warnings(path: Path, executed: NotebookNode) -> None:
    for cell in executed.cells:
        if warning := notebook_files.unmeant_warning(cell):
            raise failure(path, cell.execution_count, cell.source, warning)


def run_in(
    scratch: Path, job: Job, out: Path, simulated: bool, quick: bool, await_turn: Callable[[], None]
) -> None:
    """Everything is written to a staging folder, and moved into place only if the notebook succeeds."""
    stage = scratch / job.path.stem
    (stage / "notebooks").mkdir(parents=True)
    run = json.dumps({"stage": str(stage), "out": str(out), "simulated": simulated})
    variables = {"PU_STUDY_RUN": run, "PU_DATA": str(data_home()), "IPYTHONDIR": f"{stage}-ipython"}
    if quick:  # starting workers would take longer than the work
        variables["PU_WORKERS"] = os.environ.get("PU_WORKERS") or "1"
    staged = stage / "notebooks" / job.path.name
    nbformat.write(job.source, staged)
    executed = execute(staged, job.parameters, variables, scratch, await_turn)
    if job.strict:
        refuse_warnings(job.path, executed)
    notebook = notebook_files.make_stable(executed, job.source)
    if out != CHECKOUT:
        marks = notebook.metadata.get("pu_lib", {}) | {"as_written": notebook_files.fingerprint(notebook)}
        notebook.metadata["pu_lib"] = marks
    staged.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    refuse_to_overwrite_edits([job], out)
    for file in sorted(path for path in stage.rglob("*") if path.is_file()):
        target = out / file.relative_to(stage)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)


def reads_results(job: Job) -> bool:
    return bool(job.source.metadata.get("pu_lib", {}).get("reads_results"))


def run_in_order(jobs: Sequence[Job], out: Path, simulated: bool, quick: bool) -> None:
    """While a notebook runs, the next one's kernel gets ready.

    A quick notebook uses one core, so it waits for its turn only if it reads results, and then goes last.
    """
    failed, may_overlap = threading.Event(), quick and not os.environ.get("PU_WORKERS")

    def run(job: Job, earlier: list[Future[None]]) -> None:
        def await_turn() -> None:
            if reads_results(job) or not may_overlap:
                wait(earlier)
            if failed.is_set():
                raise CancelledError
            print(f"[{len(earlier) + 1}/{len(jobs)}] {job.path.stem}\n", end="", flush=True)  # in one write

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
    with scratch_folder(out / "build" if out == CHECKOUT else out) as scratch, ThreadPoolExecutor(2) as pool:
        for job in sorted(jobs, key=reads_results) if may_overlap else jobs:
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
    planned = [
        replace(job, strict=strict, source=notebook_files.with_answers(job.source) if answers else job.source)
        for job in plan(select(names), quick, given)
    ]
    jobs, simulated = choose_data(planned, data)
    if not jobs:
        return
    if not has_implicit():
        print("The package implicit (the als extra) is not installed, so no notebook will fit ALS or BPR.")
    out = destination(out, kind_of_run(simulated, bool(given or answers), quick))
    refuse_to_overwrite_edits(jobs, out)

    basis = "SIMULATED data" if simulated else "real data"
    print(f"Running {len(jobs)} of the notebooks on {basis}, into {out}", flush=True)
    started = time.monotonic()
    run_in_order(jobs, out, simulated, quick)
    print(
        f"Finished on {basis} in {time.monotonic() - started:.0f} s. Figures and tables are in {out / 'figures'}"
    )
    if skipped := [job.path.stem for job in planned if job not in jobs]:
        print(f"Skipped for lack of data: {', '.join(skipped)}.")
