"""The assignments' checks, on right and wrong answers. The cells run in this process, since kernels are slow."""

import ast
import copy
import re
import textwrap
from functools import cache

import numpy as np
import pytest
from course_tools import SOURCES
from other_answers import RIGHT, WRONG
from stated_rules import RULE_OF_HIDDEN_CASE

from pu_study.course.checks import checks_of
from pu_study.course.marking.second_try import sections

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::SyntaxWarning")
TASKS = {
    task.name: (one, task, check) for one in SOURCES.values() for (task,), (check,) in sections(one.parts)
}
SWAPS = {
    ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Div], ast.Div: [ast.Mult, ast.FloorDiv], ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr], ast.BitOr: [ast.BitAnd], ast.Or: [ast.And], ast.Eq: [ast.GtE, ast.LtE],
    ast.NotEq: [ast.Gt, ast.Lt], ast.Gt: [ast.GtE, ast.Lt], ast.GtE: [ast.Gt, ast.LtE], ast.Lt: [ast.LtE, ast.Gt],
    ast.NotIn: [ast.In],
}  # fmt: skip
OTHER_CALL = {"min": "max", "max": "min", "minimum": "maximum", "maximum": "minimum", "sum": "mean", "mean": "sum",
              "any": "all", "log": "log2", "log2": "log", "ones": "zeros"}  # fmt: skip
# Mutants that are right answers too, read one by one.
EQUIVALENT = {
    "neighbour_scores": ["1 -> 2"],
    "reciprocal_rank": ["scores[relevant] == best -> scores[relevant] >= best"],
    "gain_ratio": ["own > 0 -> own >= 0", "0 -> -1", "1e-12 -> -0.999999999999", "np.log2 -> np.log", "True -> 2",
                   "2 -> 3", "2 * column + labels -> 2 * column - labels", "np.maximum(own, 1e-12) -> own"],
    "choose_columns": ["s -> reliable"],
    "solve_primal": ["X -> t", "X -> c", "c * t -> c / t"],
    "solve_dual": ["t[None, :] -> t"],
    "posterior": ["np.maximum(1 - g, 1e-12) -> 1 - g", "1e-12 -> -0.999999999999"],
    # Only rounding can tell these apart, so a case for it would fail right answers.
    "reliable_labels": ["divergence >= min_divergence -> divergence > min_divergence"],
    # None of these leaks. The first shrinks the share of a column with one item, which the check lets pass.
    "fair_scores": ["1 -> 2", "1 -> 0", "np.maximum(X[~is_test].sum(axis=0), 1) -> X[~is_test].sum(axis=0)",
                    "X[~is_test] -> X"],
    "fair_precision": ["item_scores > cut -> item_scores >= cut"],
    "e_step": ["s -> e", "s -> f"],
    "weighted_recall": ["1 -> 2"],
    "can_be_judged": ["True -> 0", "True -> 2"] * 2,  # zip's strict
}  # fmt: skip


@cache
def given_and_solved(name):
    """The names that a notebook has just before a task. No check has run, so none can lean on another."""
    source, task, _ = TASKS[name]
    names = dict(setup_of(source.name))
    for part in source.parts[: source.parts.index(task)]:
        if part.is_task:
            exec(part.text, names)
    return names


@cache
def setup_of(assignment):
    names = {"__name__": "__main__"}
    for part in SOURCES[assignment].parts:
        if part.is_task:
            return names
        if part.is_code:
            exec(part.text, names)


def failure(name, answer, check=None):
    """The check's message, or None if the answer passes."""
    names = dict(given_and_solved(name))
    exec(answer, names)
    try:
        exec(check or TASKS[name][2].text, names)
    except AssertionError as error:
        return str(error)


def with_body(name, body):
    return TASKS[name][1].text.splitlines()[0] + "\n" + textwrap.indent(body, "    ")


def changes(node, arguments):
    """The expressions that differ from this one by one slip."""

    def but(**fields):
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op):
            yield from (but(op=other()) for other in SWAPS.get(type(op), []))
            yield from [node.left, node.right] if isinstance(node, ast.BinOp) else node.values
        case ast.Compare(ops=[op]):
            yield from (but(ops=[other()]) for other in SWAPS[type(op)])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.IfExp():
            yield from (node.body, node.orelse)
        case ast.Constant(value=int() | float() as value):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Subscript(value=ast.Attribute(attr="r_" | "c_")):
            return  # on their own these are endless sequences, and NumPy would read them until memory ran out
        case ast.Subscript(ctx=ast.Load()):
            yield node.value
        case ast.Attribute(attr=word) if word in OTHER_CALL:
            yield but(attr=OTHER_CALL[word])
        case ast.Name(id=word, ctx=ast.Load()) if word in OTHER_CALL:
            yield but(id=OTHER_CALL[word])
        case ast.Name(id=word, ctx=ast.Load()) if word in arguments:
            yield from (but(id=other) for other in arguments if other != word)
        case ast.Call(func=ast.Name(id=word) | ast.Attribute(attr=word)) if word[:3] in ("min", "max"):
            yield from node.args


def mutants(code):
    function = ast.parse(code).body[0]
    arguments, lines = [one.arg for one in function.args.args], code.splitlines()
    for node in (node for statement in function.body for node in ast.walk(statement)):
        for changed in changes(node, arguments):
            before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
            after = [lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]
            new = ast.unparse(changed)
            yield f"{ast.unparse(node)} -> {new}", "\n".join(before) + f"({new})" + "\n".join(after)


@pytest.mark.parametrize("name", TASKS)
def test_right_answers_pass_and_are_told_so(name, capsys):
    for answer in [TASKS[name][1].text, *(with_body(name, body) for body in RIGHT[name])]:
        assert failure(name, answer) is None
        assert failure(name, answer, TASKS[name][2].handed_out) is None
        assert capsys.readouterr().out.count(f"Passed: {name}") == 2


@pytest.mark.parametrize("name", TASKS)
def test_likely_wrong_answers_fail(name):
    model = TASKS[name][1].text
    for piece, wrong in WRONG[name]:
        assert piece in model
        message = failure(name, model.replace(piece, wrong) if piece else with_body(name, wrong))
        assert message and "Error(" not in message, wrong


@pytest.mark.parametrize("name", TASKS)
def test_every_mutant_of_a_solution_fails(name):
    tried = list(mutants(TASKS[name][1].text))
    assert len(tried) >= 3
    survivors = [slip for slip, code in tried if failure(name, code) is None]
    assert sorted(survivors) == sorted(EQUIVALENT.get(name, []))


@pytest.mark.parametrize("name", TASKS)
def test_a_task_says_what_its_check_bars(name):
    source, task, check = TASKS[name]
    text = source.parts[source.parts.index(task) - 1].text
    rule = text.partition("**You may call**")[2].partition("but not")[2]
    barred = re.findall(r'"(.+?)"', re.search(r"@checks_of.*", check.text)[0])
    assert "scikit-learn" in rule and set(re.findall("`(.+?)`", rule)) == {"pu_lib", *barred}


def cases_in(name, check):
    tried = set()

    def checks_of(*_, **__):
        return lambda cases: cases(lambda case, *_: tried.add(case))

    exec(check.partition("import checks_of")[2], {"np": np, name: None, "checks_of": checks_of})
    return tried


@pytest.mark.parametrize("name", TASKS)
def test_the_handout_states_the_rule_of_each_hidden_case(name):
    source, task, check = TASKS[name]
    assert cases_in(name, check.text) - cases_in(name, check.handed_out) == RULE_OF_HIDDEN_CASE[name].keys()
    handout = "\n".join(part.handed_out for part in source.parts[: source.parts.index(check) + 1])
    assert [words for words in RULE_OF_HIDDEN_CASE[name].values() if words not in handout] == []


@pytest.mark.parametrize(
    ("name", "right", "overflowing"),
    [
        ("reciprocal_rank", "math.comb(t, r) / (ahead + j)", "(math.comb(t, r) * (np.int64(ahead) + j))"),
        ("sign_test", "2 ** (wins + losses)", "2 ** np.int64(wins + losses)"),
        ("sign_test", "2 ** (wins + losses)", "2.0 ** (wins + losses)"),
    ],
)
def test_an_overflow_shows_in_a_visible_case(name, right, overflowing):
    _, task, check = TASKS[name]
    assert "OverflowError" in failure(name, task.text.replace(right, overflowing), check.handed_out)


@pytest.mark.parametrize("result", ["odds", "min(odds, 1)", "np.minimum(odds, 1).min()"])
def test_a_visible_case_catches_a_posterior_that_is_not_capped_row_by_row(result):
    answer = with_body("posterior", f"odds = prior * n_u / n_p * g / (1 - g)\nreturn {result}")
    assert failure("posterior", answer, TASKS["posterior"][2].handed_out)


@pytest.mark.parametrize("name", TASKS)
def test_a_check_needs_only_numpy_and_leaves_the_students_names_alone(name):
    _, task, check = TASKS[name]
    theirs = dict(given_and_solved(name))
    exec(task.text, theirs)
    names = {"np": np, name: theirs[name]}
    exec(check.text, names)
    assert names.keys() == {"np", name, "checks_of", check.name, "__builtins__"}


def test_a_failure_names_the_case_and_the_entry_that_is_wrong():
    message = failure("jaccard", TASKS["jaccard"][1].text.replace("return ", "return (either < 4) * "))
    assert message.startswith("A user with two items: jaccard([[1, 1, 0, 0, 0], ")
    assert message.endswith(
        "Expected [1, 0.666667, 0.25, 0], got [1, 0.666667, 0, 0]. Entry [2] should be 0.25, but is 0."
    )


@pytest.mark.parametrize(
    ("answer", "expected", "said"),
    [
        (lambda x: None, 1, "returns nothing"),
        (lambda x: "one", 1, "not a number"),
        (lambda x: np.nan, 1, "Expected 1, got nan"),
        (lambda x: x[:, None], [0, 1], r"shape should be \(2,\), but is \(2, 1\)"),
        (lambda x: 0, [0, 0], "shape"),
        (lambda x: (x, 5), ([0, 1], 4), "Result 2 is wrong"),
        (lambda x: 1 // 0, 1, "got ZeroDivisionError"),
        (lambda x: x.sum(axis=1), 1, r"got AxisError\('axis 1 is out of bounds"),
        (lambda x: 10**400, 1, "not a number"),
        (lambda x: x.fill(3) or 1, 1, "changes its argument number 1"),
    ],
)
def test_each_kind_of_failure_has_its_words(answer, expected, said):
    with pytest.raises(AssertionError, match=said):
        checks_of(answer)(lambda expect: expect("A case", [np.arange(2)], expected))
