import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import muntin
from index.exports import FILES, FOLDERS
from muntin.cli import muntin as commands

ROOT = Path(__file__).parents[2]


def run(*arguments, **options):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False, **options)


def test_index_status_search_export_and_remove(photos, tmp_path):
    (photos / "broken\x1b.jpg").write_text("<html>")
    indexed = run("index", photos)
    assert indexed.exit_code == 1
    assert "broken\\x1b.jpg: it is not a picture" in indexed.stderr
    assert os.environ["MUNTIN_LIBRARY"] in indexed.stderr
    assert json.loads(run("status", "--json").stdout)["photos"] == 3
    window = muntin.Library(os.environ["MUNTIN_LIBRARY"]).search(1).ranking(1)[0]
    hits = json.loads(
        run("search", window.photo, "--box", ",".join(map(str, window.box)), "--limit", 3, "--json").stdout
    )
    assert (len(hits), hits[0]["id"]) == (3, window.id)
    assert "Give one of them" in run("search", window.photo).stderr
    assert run("export", "--format", "coco", "--output", tmp_path / "out.json").exit_code == 0
    declined = run("remove", photos, input="n\n")
    assert (declined.exit_code, "1 label" in declined.stdout) == (1, True)
    assert run("remove", photos, "--yes").exit_code == 0
    assert json.loads(run("status", "--json").stdout)["photos"] == 0


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["similar", 1], "façade"),
        (["find", 1, 1], "window 2"),
        (["explain", 1, 2], "<svg"),
        (["types", "--field", "year"], "with year 18"),
    ],
)
def test_questions(demo_library, arguments, expected):
    assert expected in run(*arguments, "--library", demo_library.folder).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["index", ROOT / "docs", "--method", "magic"], "fused, vracar, haugeard, lee"),
        (["search", __file__], "not a picture"),
        (["export", "--format", "doc", "--output", "out"], "coco"),
        (["similar", 10**30], "whole number"),
        (["remove", "nowhere"], "no photo"),
        (["index", ROOT / "docs", "--database", "mysql://me@127.0.0.1/db"], "postgresql://"),
    ],
)
def test_bad_input_gets_its_cause(demo_library, arguments, cause):
    result = run(*arguments, "--library", demo_library.folder)
    assert (result.exit_code, cause in result.stderr) == (1, True)


def test_the_reference_covers_every_command_option_and_format():
    reference = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    names = [f"muntin {name}" for name in commands.commands] + [f"`{name}`" for name in FILES | FOLDERS]
    names += [
        (p.secondary_opts or p.opts)[0]
        for c in commands.commands.values()
        for p in c.params
        if p.opts[0].startswith("-")
    ]
    assert [name for name in names if name not in reference] == []


def test_the_reference_covers_the_library():
    reference = (ROOT / "docs" / "python.md").read_text("utf-8")
    names = [name for name in vars(muntin.Library) if not name.startswith("_") and name != "checked"] + muntin.__all__
    assert [name for name in names if name not in reference] == []


def test_help_imports_nothing_heavy():
    code = "import sys, muntin.cli; sys.exit(bool({'numpy', 'sqlalchemy', 'rich'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_a_script_needs_no_main_guard(photos, tmp_path):
    lines = [
        "import multiprocessing, muntin",
        "multiprocessing.set_start_method('spawn')",
        "print(muntin.Library('l').index('photos').indexed)",
    ]
    (tmp_path / "script.py").write_text("\n".join(lines))
    assert subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True).stdout == "3\n"


def test_ctrl_c_inside_a_finaliser_still_stops_the_command():
    script = """
import signal, time, weakref
from muntin import cli

@cli.muntin.command()
def work():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    weakref.finalize(set(), signal.raise_signal, signal.SIGINT)
    for _ in range(1000):
        time.sleep(0.01)

cli.main()
"""
    ended = subprocess.run([sys.executable, "-c", script, "work"], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (130, "Stopped. What was done is kept; run it again to go on.\n")


@pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_resumes_to_the_same_library(demo_photos, demo_library, tmp_path, how):
    library = muntin.Library(tmp_path / "library")
    command = [sys.executable, "-m", "muntin", "index", demo_photos, "--library", library.folder, "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while not library.photos() and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, getattr(signal, how))
        assert "Traceback" not in process.stderr.read()
    assert library.index(demo_photos).indexed > 0
    assert list(library.windows()) == list(demo_library.windows())
