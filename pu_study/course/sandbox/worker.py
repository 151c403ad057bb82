"""The inside of a kernel: an IPython shell that answers requests, a line of JSON each way.

Students' code shares this process and can forge any reply, so nothing here decides a mark.
"""

import base64
import builtins
import json
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from queue import SimpleQueue

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from pu_study.course.checks import attempt, describe_call, name_of
from pu_study.course.sandbox.plain_data import Json, NotPlain, pack, unpack
from pu_study.course.sandbox.verdicts import collecting_test_results, verdict_of_check


class Shell(InteractiveShell):
    """With no screen to show anything on."""

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def showtraceback(self, *_: object, **__: object) -> None:
        pass


class ConfinedShell(Shell):
    """A line like ``!pip install numpy`` cannot run, and should not take the rest of its cell with it."""

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        return SList()


class Worker:
    """The marker's requests name its methods."""

    def __init__(self, shell: InteractiveShell) -> None:
        self.shell, self.names, self.is_busy = shell, shell.user_ns, False
        self.inbox: SimpleQueue[Json] = SimpleQueue()
        self.outbox: SimpleQueue[str] = SimpleQueue()
        self.asking = threading.Lock()

    def run(self, code: str) -> None:
        """Run a cell, and raise its error if it has one."""
        self.last_value_of(code)

    def last_value_of(self, code: str) -> object:
        """Run a cell, and return the value of its last line."""
        self.shell.ast_node_interactivity = "last_expr"  # a student's code may have turned this off
        result = self.shell.run_cell(code, store_history=True)
        result.raise_error()
        return result.result

    def run_check(self, code: str) -> Json:
        """Run a check, and return the text of its last line's value, and its verdict."""
        with collecting_test_results() as test_results:
            value = self.last_value_of(code)
        text = "" if value is None else repr(value)
        return [text, verdict_of_check(code, value, test_results)]

    def choose(self, function: str) -> None:
        self.function = eval(function, self.names)

    def try_case(self, arguments: str, barred: list[str]) -> Json:
        tried, _ = attempt(self.function, pickle.loads(base64.b64decode(arguments)), barred)
        return vars(tried) | {"got": pack(tried.got)}

    def ask_marker(self, name: str, call: Json) -> object:
        with self.asking:
            self.outbox.put(json.dumps({"wants": name, "call": call}))
            reply = self.inbox.get()
        if reply["error"]:
            # The student's code may count on catching the solution's ValueError, for example.
            kind = getattr(builtins, reply["error"].partition(":")[0], RuntimeError)
            raise kind(reply["error"])
        return unpack(reply["value"])

    def call_solution(self, name: str, /, *arguments: object, **keywords: object) -> object:
        try:
            call = pack((arguments, keywords), exact=True)
        except NotPlain:
            call = False
        return self.ask_marker(name, call)

    def stand_in(self, names: dict[str, bool]) -> None:
        """Define names by asking the marker, who has the solutions in another kernel. True marks a function."""
        for name, is_function in names.items():
            self.names[name] = (
                partial(self.call_solution, name) if is_function else self.ask_marker(name, None)
            )

    def give(self, name: str, call: Json) -> Json:
        """In a kernel of the source: a solution's value, or its result for a call."""
        if call is None:
            return pack(self.names[name], exact=True)
        if call is False:
            raise NotPlain("its arguments are not plain data")
        arguments, keywords = unpack(call)
        before = json.dumps(pack((arguments, keywords)))
        result = self.names[name](*arguments, **keywords)
        if json.dumps(pack((arguments, keywords))) != before:
            raise NotPlain("it changes its arguments")
        return pack(result, exact=True)

    def record(self, code: str, recorder: str) -> Json:
        """In a kernel of the source: run a check whose cases go to ``recorder``, and return them."""
        import cloudpickle

        groups = []

        def group_for(expression: str, function: Callable, *, barred: Sequence[str] = ()) -> Callable:
            cases: list[Json] = []
            groups.append([expression, name_of(function), list(barred), cases])

            def expect(case: str, arguments: Sequence[object], expected: object) -> None:
                pickled = base64.b64encode(cloudpickle.dumps(arguments)).decode()
                cases.append([describe_call(case, function, arguments), pickled, pack(expected)])

            return lambda list_cases: list_cases(expect)

        self.names[recorder] = group_for
        self.run(code)
        return groups

    def interrupt(self, *_: object) -> None:
        if self.is_busy:
            raise KeyboardInterrupt

    def answer(self, request: Json) -> str:
        try:
            try:
                self.is_busy = True
                value = getattr(self, request.pop("do"))(**request)
            finally:
                self.is_busy = False
        except BaseException as error:
            return json.dumps({"error": f"{type(error).__name__}: {error}", "value": None})
        return json.dumps({"error": "", "value": value})


def serve(*, is_confined: bool) -> None:
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for stream in 0, 1, 2:
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    kind = ConfinedShell if is_confined else Shell
    worker = Worker(kind.instance(config=Config({"HistoryManager": {"enabled": False}})))
    for only_in_jupyter in "autosave", "clear":
        worker.shell.register_magic_function(lambda line: None, magic_name=only_in_jupyter)
    sys.path.insert(0, "")

    # The pipes have threads of their own, so that an interrupt never cuts a line short.
    def listen() -> None:
        for line in requests:
            worker.inbox.put(json.loads(line))
        os._exit(0)  # the marker is gone

    def speak() -> None:
        while True:
            replies.write(worker.outbox.get().encode() + b"\n")
            replies.flush()

    for job in listen, speak:
        threading.Thread(target=job, daemon=True).start()
    while True:
        signal.signal(getattr(signal, "SIGBREAK", signal.SIGINT), worker.interrupt)
        if "do" in (request := worker.inbox.get()):  # or else it answers a call that was interrupted
            worker.outbox.put(worker.answer(request))


if __name__ == "__main__":
    serve(is_confined=False)
