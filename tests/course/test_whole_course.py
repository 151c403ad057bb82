"""From release to the marks and the feedback that a platform takes back, with the wheel, outside the checkout."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from course_tools import SOURCES, A, blank, enter, read_marks, solved, unzipped, write_zip

from pu_lib._common import CHECKOUT
from pu_study.commands.course import PUBLIC
from pu_study.runner.locations import source_notebooks

CANVAS = """\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Assignment A (8),Current Score\r
    Points Possible,,,,,10.00,20.00,(read only)\r
"Twin, Student",1,s1,login1,S,9.00,{},90.00\r
"Twin, Student",2,s2,login2,S,,{},\r
"Trois, Étudiant",3,s3,login3,S,,{},\r
"Four, Student",4,s4,login4,S,,{},\r
"Absent, Student",6,s6,login6,S,,,\r
"""
MOODLE = """\ufeffIdentifier,"Full name",Status,Grade,"Maximum Grade","Grade can be changed","Feedback comments"
"Participant 1","Student Twin",Submitted,{},20.00,Yes,
"Participant 2","Student Twin",Submitted,{},20.00,Yes,"As it was"
"Participant 3","Étudiant Trois",Submitted,{},20.00,Yes,
"Participant 4","Student Four",Submitted,{},20.00,Yes,
"Participant 6","Student Absent","No submission",,20.00,Yes,
"""
NAMES = {1: "Student Twin", 2: "Student Twin", 3: "Étudiant Trois", 4: "Student Four", 5: "Student Unlisted"}
PATHS = {
    "Canvas": lambda id_, upload, file: f"{NAMES[id_].replace(' ', '').lower()}_{id_}_{900 + upload}_{file}",
    "Moodle": lambda id_, upload, file: f"{NAMES[id_]}_{id_}_assignsubmission_file_/{file}",
    "nbgrader": lambda id_, upload, file: f"submitted/login{id_}/{A}/{file}",
}
COMMAND = ["grade", "class.zip", "--source", "private", "--seed", "2027", "--gradebook", "export.csv"]
MOODLE_GROUPS = """Identifier,"Full name",Status,Group,Grade,"Maximum Grade","Feedback comments"
"Participant 1","Student Twin",Submitted,Larks,,20.00,
"Participant 2","Student Twin",Submitted,Larks,,20.00,
"Participant 3","Étudiant Trois",Submitted,Owls,,20.00,
"Participant 4","Student Four",Submitted,Owls,,20.00,
"Participant 6","Student Absent","No submission",Wrens,,20.00,
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "uv", "build", "-q", "--wheel", "-o", folder], cwd=CHECKOUT, check=True
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("un dossier d'été")


@pytest.fixture(scope="module")
def python(wheel, home):
    """Python with the wheel installed ahead of the checkout. Its dependencies are those of this environment."""
    install = [
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--python",
        sys.executable,
        "--target",
        home / "site",
        wheel,
    ]
    subprocess.run([sys.executable, "-m", "uv", *install], check=True)
    variables = os.environ | {"PYTHONPATH": str(home / "site"), "PYTHONUTF8": "1"}

    def run(*arguments, status=0):
        done = subprocess.run(
            [sys.executable, *arguments], cwd=home, env=variables, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    assert str(home) in run("-c", "import pu_study; print(pu_study.__file__)")
    return run


@pytest.fixture(scope="module")
def pu_lib(python, home):
    return lambda *arguments, **options: python(home / "site" / "bin" / "pu-lib", *arguments, **options)


@pytest.fixture(scope="module")
def handouts(pu_lib, home):
    (home / "private").mkdir()
    shutil.copy(PUBLIC / "source" / f"{A}.ipynb", home / "private")
    assert "--source" in pu_lib("assignments", status=1)
    pu_lib("assignments", "--source", "private", "--seed", "2027")
    return home / "build" / "assignments"


def test_the_wheel_holds_the_assignments_and_no_solution_hidden_case_or_model_answer(wheel):
    archive = zipfile.ZipFile(wheel)
    assert all(
        f"pu_study/bundled/notebooks/assignments/{name}.ipynb" in archive.namelist() for name in SOURCES
    )
    assert not [name for name in archive.namelist() if "/source/" in name]
    everything = "\n".join(archive.read(name).decode("utf-8", "replace") for name in archive.namelist())
    assert not re.search("BEGIN SOLUTION|BEGIN HIDDEN|Marking guide", everything)

    # A solution may share a line with the lesson that it builds on.
    lessons = [
        cell["source"] for path in source_notebooks() for cell in blank(path.stem, path.parent)["cells"]
    ]
    for source in SOURCES.values():
        public = "\n".join([*lessons, *(part.handed_out for part in source.parts)])
        lines = {line.strip() for part in source.parts for line in part.text.splitlines()}
        secrets = [line for line in lines if len(line) > 60 and line not in public]
        assert len(secrets) > 10
        assert not [line for line in secrets if line in everything or json.dumps(line)[1:-1] in everything]


def test_the_lab_has_every_page_that_its_start_page_links(python, home):
    (home / "work").mkdir()
    (home / "work" / "02_cf_baseline.ipynb").write_text("mine")
    assert "Your copies" in python(home / "site" / "bin" / "pu-lib", "lab", "--", "--version")
    work = home / "work"
    start = "".join(json.loads((work / "start_here.ipynb").read_text("utf-8"))["cells"][0]["source"])
    pages = {path.relative_to(work).as_posix() for path in work.rglob("*.*")}
    assert set(re.findall(r"\]\((?!https:)([^)#]+)", start)) == pages - {"start_here.ipynb", "map.png"}
    assert (work / "02_cf_baseline.ipynb").read_text() == "mine"
    for page in "reading.md", "project.md":
        for target, heading in re.findall(r"\]\(([^#)]+)#?(.*?)\)", (work / page).read_text("utf-8")):
            assert target in pages
            text = (work / target).read_text("utf-8")
            assert not heading or f"# {heading}\n" in text or f'id="{heading}"' in text


def start_afresh(home):
    """The cache stays, so that the same two notebooks are not run again for each platform."""
    for path in (home / "marks").glob("[!.]*.*"):
        path.unlink()


def imported(home, column=("Grade", "Assignment A (8)")):
    """What the platform's import would set, by each student's id."""
    rows = []
    for path in (home / "marks").glob(f"import_{A}*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows += csv.DictReader(file)
    assert "Quiz (7)" not in rows[0]
    return {
        int(row.get("ID") or row["Identifier"].split()[1]): next(row[name] for name in column if name in row)
        for row in rows
    }


def feedback_by_id(home, uploaded):
    """Each file of the zip must bear a name that the platform handed out."""
    files = unzipped(home / "marks" / "feedback.zip")
    assert all(any(name.split("/")[0] in path.split("/") for path in uploaded) for name in files)
    return dict(sorted((int(re.search(r"\d", name)[0]), text) for name, text in files.items()))


@pytest.mark.parametrize(
    ("platform", "export"), [("Canvas", CANVAS), ("Moodle", MOODLE), ("nbgrader", CANVAS)], ids=PATHS
)
def test_a_class_of_five_from_its_zip_to_the_gradebook(pu_lib, home, handouts, platform, export):
    right, slip = solved(A, handouts=handouts), solved(A, "- both", "+ both", handouts)
    first, second = (
        (f"{A}.ipynb", f"{A}-1.ipynb") if platform != "nbgrader" else ("draft.ipynb", f"{A}.ipynb")
    )
    uploads = [
        (1, f"{A}.ipynb", right),
        (2, "my final version.ipynb", slip),
        (3, first, blank(A, handouts)),
        (3, second, right),
        (4, f"{A}.ipynb", right),
        (5, f"{A}.ipynb", right),
    ]
    uploaded = {PATHS[platform](id_, at, file): one for at, (id_, file, one) in enumerate(uploads)}
    write_zip(home / "class.zip", uploaded)
    (home / "export.csv").write_bytes(empty := export.format("", "", "", "").encode())
    start_afresh(home)

    pu_lib(*COMMAND)
    marks = read_marks(home / "marks")
    assert (home / "marks" / "gradebook.csv").read_bytes() == empty
    label = {int(re.search(r"\d", student)[0]): student for student in marks["student"]}
    assert len(label) == 5 and not marks["flags"].str.contains("other").any()

    entries = {
        (label[id_], question): (2.5, "") for id_ in (1, 2, 3, 5) for question in ("best_k", "fair_number")
    }
    enter(home / "marks" / "written.xlsx", entries | {(label[4], "best_k"): (3, "")})
    enter(home / "marks" / "overrides.xlsx", {(label[3], "total"): (17.5, "Late")})
    said = pu_lib(*COMMAND, "--feedback")
    if platform != "Moodle":  # whose comments are filled in too
        assert (home / "marks" / "gradebook.csv").read_bytes() == export.format(19, 16, 17.5, "").encode()
    assert imported(home) == {1: "19", 2: "16", 3: "17.5"}
    feedback = feedback_by_id(home, uploaded)
    assert [id_ for id_, text in feedback.items() if "total: 19 of 20" in text] == [1, 5]
    assert [id_ for id_, text in feedback.items() if "check_jaccard: 0 of 3" in text] == [2]
    assert [id_ for id_, text in feedback.items() if "(set by the instructor) Late" in text] == [3]
    assert list(feedback) == [1, 2, 3, 5] and not re.search(
        "renamed|several copies|overridden", str(feedback)
    )
    assert (home / "export.csv").read_bytes() == empty
    assert re.search(r"No submission: .*Absent.*\n.*left empty: .*Four.*\n.*Not in the gradebook.*5", said)


@pytest.mark.parametrize("platform", ["Canvas", "Moodle"])
def test_a_class_in_groups_from_its_zip_to_marks_and_feedback(pu_lib, home, handouts, platform):
    # Canvas names a file with one member's id, and Moodle with the group's, which is also somebody else's.
    export, names = {
        "Canvas": (CANVAS.format("", "", "", ""), ["larks_1_901_", "owls_3_902_"]),
        "Moodle": (MOODLE_GROUPS, ["Larks_3_assignsubmission_file/", "Owls_1_assignsubmission_file/"]),
    }[platform]
    work = solved(A, handouts=handouts), solved(A, "- both", "+ both", handouts)
    uploaded = {f"{name}{A}.ipynb": notebook for name, notebook in zip(names, work, strict=True)}
    write_zip(home / "class.zip", uploaded)
    (home / "export.csv").write_bytes(export.encode())
    start_afresh(home)

    pu_lib(*COMMAND)
    groups = read_marks(home / "marks")["student"]
    entries = {
        (group, part): (2.5, f"Dear {group}") for group in groups for part in ("best_k", "fair_number")
    }
    enter(home / "marks" / "written.xlsx", entries)
    said = pu_lib(*COMMAND, "--feedback")
    feedback = {
        id_: re.search(r"Dear (\w+)", text)[1] for id_, text in feedback_by_id(home, uploaded).items()
    }
    if platform == "Canvas":
        assert imported(home) == {1: "19", 3: "16"} and feedback == {1: "larks", 3: "owls"}
        assert "No submission: Four, Student (4)" in said and "member with no file" in said
    else:
        assert imported(home) == {1: "19", 2: "19", 3: "16", 4: "16"} and feedback == {3: "Larks", 1: "Owls"}
        comments = imported(home, ["Feedback comments"]).values()
        assert [re.search(r"Dear (\w+)", text)[1] for text in comments] == ["Larks", "Larks", "Owls", "Owls"]
