"""From release to a filled gradebook, with the wheel, outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from course_tools import SOURCES, A, blank, enter, read_marks, solved, write_zip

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
    assert set(re.findall(r"\]\((.+?)\)", start)) == pages - {"start_here.ipynb"}
    assert (work / "02_cf_baseline.ipynb").read_text() == "mine"
    for page in "reading.md", "project.md":
        for target, heading in re.findall(r"\]\(([^#)]+)#?(.*?)\)", (work / page).read_text("utf-8")):
            assert target in pages and (not heading or f"# {heading}\n" in (work / target).read_text("utf-8"))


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
    write_zip(
        home / "class.zip",
        {PATHS[platform](id_, at, file): one for at, (id_, file, one) in enumerate(uploads)},
    )
    (home / "export.csv").write_bytes(empty := export.format("", "", "", "").encode())
    command = ["grade", "class.zip", "--source", "private", "--seed", "2027", "--gradebook", "export.csv"]

    pu_lib(*command)
    marks = read_marks(home / "marks")
    assert (home / "marks" / "gradebook.csv").read_bytes() == empty
    label = {int(re.search(r"\d", student)[0]): student for student in marks["student"]}
    assert len(label) == 5 and not marks["flags"].str.contains("other").any()

    entries = {
        (label[id_], question): (2.5, "") for id_ in (1, 2, 3, 5) for question in ("best_k", "fair_number")
    }
    enter(home / "marks" / "written.xlsx", entries | {(label[4], "best_k"): (3, "")})
    enter(home / "marks" / "overrides.xlsx", {(label[3], "total"): (17.5, "Late")})
    said = pu_lib(*command)
    assert (home / "marks" / "gradebook.csv").read_bytes() == export.format(19, 16, 17.5, "").encode()
    assert (home / "export.csv").read_bytes() == empty
    assert re.search(r"No submission: .*Absent.*\n.*left empty: .*Four.*\n.*Not in the gradebook.*5", said)
