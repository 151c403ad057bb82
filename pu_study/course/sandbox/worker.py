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
from typing import BinaryIO

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from pu_study.course.checks import attempt, describe_call, name_of
from pu_study.course.sandbox.plain_data import Json, NotPlain, pack, unpack
from pu_study.course.sandbox.verdicts import collecting_test_results, verdict_of_check

# What a kernel sends in the place of a call's arguments, when it has none to send.
NO_CALL = None
CALL_IS_NOT_PLAIN = False


class Shell(InteractiveShell):
    """IPython's shell, with no screen to show anything on."""

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def showtraceback(self, *_: object, **__: object) -> None:
        pass


class ConfinedShell(Shell):
    """A shell that skips lines like ``!pip install numpy``. They cannot run, and should not stop a given cell."""

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList:
        return SList()


class Worker:
    """Carries out the marker's requests. The entry "do" of a request names one of its methods."""

    def __init__(self, shell: InteractiveShell) -> None:
        self.shell = shell
        self.names = shell.user_ns
        self.is_busy = False
        self.inbox: SimpleQueue[Json] = SimpleQueue()
        self.outbox: SimpleQueue[str] = SimpleQueue()
        self.one_question_at_a_time = threading.Lock()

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

    def choose_function(self, code: str) -> None:
        """Look up the student's function that the next cases are for."""
        self.function = eval(code, self.names)

    def try_case(self, arguments: str, barred: list[str]) -> Json:
        """Call the chosen function on pickled arguments, and return the fields of the ``Attempt``."""
        unpickled = pickle.loads(base64.b64decode(arguments))
        tried, _ = attempt(self.function, unpickled, barred)
        return vars(tried) | {"got": pack(tried.got)}

    def ask_marker(self, name: str, call: Json) -> object:
        """Get a solution's value or result from the marker. See ``use_solution`` for what ``call`` can be."""
        with self.one_question_at_a_time:
            self.outbox.put(json.dumps({"wants": name, "call": call}))
            reply = self.inbox.get()
        if reply["error"]:
            # The student's code may count on catching the solution's ValueError, for example.
            error_name = reply["error"].partition(":")[0]
            error_type = getattr(builtins, error_name, RuntimeError)
            raise error_type(reply["error"])
        return unpack(reply["value"])

    def call_solution(self, name: str, /, *arguments: object, **keywords: object) -> object:
        """Have the marker call one of the source's functions, and return its result."""
        try:
            call = pack((arguments, keywords), exact=True)
        except NotPlain:
            call = CALL_IS_NOT_PLAIN
        return self.ask_marker(name, call)

    def define_stand_ins(self, is_function: dict[str, bool]) -> None:
        """Set each of these names to the source's solution, which stays in another kernel."""
        for name in is_function:
            if is_function[name]:
                self.names[name] = partial(self.call_solution, name)
            else:
                self.names[name] = self.ask_marker(name, NO_CALL)

    def use_solution(self, name: str, call: Json) -> Json:
        """In a kernel of the source: return a solution's value, or its result for the packed arguments."""
        if call is NO_CALL:
            return pack(self.names[name], exact=True)
        if call is CALL_IS_NOT_PLAIN:
            raise NotPlain("its arguments are not plain data")

        arguments, keywords = unpack(call)
        before = json.dumps(pack((arguments, keywords)))
        result = self.names[name](*arguments, **keywords)
        after = json.dumps(pack((arguments, keywords)))
        if after != before:  # the student's kernel would not see the change
            raise NotPlain("it changes its arguments")
        return pack(result, exact=True)

    def record(self, code: str, recorder: str) -> Json:
        """In a kernel of the source: run a check that calls ``recorder`` for ``checks_of``, and return its cases."""
        import cloudpickle

        groups = []

        def record_group(function_code: str, function: Callable, *, barred: Sequence[str] = ()) -> Callable:
            cases: list[Json] = []
            groups.append([function_code, name_of(function), list(barred), cases])

            def expect(case: str, arguments: Sequence[object], expected: object) -> None:
                call = describe_call(case, function, arguments)
                pickled = base64.b64encode(cloudpickle.dumps(arguments)).decode()
                cases.append([call, pickled, pack(expected)])

            return lambda function_of_cases: function_of_cases(expect)

        self.names[recorder] = record_group
        self.run(code)
        return groups

    def interrupt(self, *_: object) -> None:
        """Stop the request that is running, when the marker signals that its time is up."""
        if self.is_busy:
            raise KeyboardInterrupt

    def answer(self, request: Json) -> str:
        """Carry out a request, and return the reply as a line of JSON."""
        try:
            # The inner block ends first, so that a late interrupt cannot strike while an error is being worded.
            try:
                self.is_busy = True
                method = getattr(self, request.pop("do"))
                value = method(**request)
            finally:
                self.is_busy = False
        except BaseException as error:
            return json.dumps({"error": f"{type(error).__name__}: {error}", "value": None})
        return json.dumps({"error": "", "value": value})


def take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Return the pipes from and to the marker, and lead standard input, output and error to nowhere.

    So nothing that a cell prints is taken for a reply, and ``input()`` cannot swallow a request.
    """
    requests = open(os.dup(0), "rb")  # noqa: SIM115
    replies = open(os.dup(1), "wb")  # noqa: SIM115
    for standard_stream in 0, 1, 2:
        os.dup2(os.open(os.devnull, os.O_RDWR), standard_stream)
    return requests, replies


def start_shell(*, is_confined: bool) -> InteractiveShell:
    """Start an IPython shell that takes what a notebook usually holds."""
    shell_type = ConfinedShell if is_confined else Shell
    shell = shell_type.instance(config=Config({"HistoryManager": {"enabled": False}}))
    for only_in_jupyter in "autosave", "clear":
        shell.register_magic_function(lambda line: None, magic_name=only_in_jupyter)
    sys.path.insert(0, "")  # a notebook can import from its working folder
    return shell


def serve(*, is_confined: bool) -> None:
    """Answer the marker's requests until it closes the pipe."""
    requests, replies = take_over_pipes()
    worker = Worker(start_shell(is_confined=is_confined))

    # The pipes have threads of their own, so that an interrupt never cuts a line short.
    def read_requests() -> None:
        for line in requests:
            worker.inbox.put(json.loads(line))
        os._exit(0)  # the marker is gone

    def write_replies() -> None:
        while True:
            replies.write(worker.outbox.get().encode() + b"\n")
            replies.flush()

    for job in read_requests, write_replies:
        threading.Thread(target=job, daemon=True).start()

    time_is_up = getattr(signal, "SIGBREAK", signal.SIGINT)  # only Windows has the first
    while True:
        signal.signal(
            time_is_up, worker.interrupt
        )  # anew each time, since a cell may have set its own handler
        request = worker.inbox.get()
        if "do" in request:  # anything else is the late answer to a call that was interrupted
            worker.outbox.put(worker.answer(request))


if __name__ == "__main__":
    serve(is_confined=False)
