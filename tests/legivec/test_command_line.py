import json
import re
import subprocess
import sys

import pytest

from legivec import __version__
from legivec.cli import COMMANDS
from study.folder import Study
from study.store.designs import all_designs


def test_texts_are_safe_as_csv_and_exact_as_json_lines(legivec, make_study):
    study = make_study(rows=3)
    texts = ["@carrier my bag", "=1+1", "'@quoted\nand 日本語"]
    study.write_corpus(study.corpus().assign(text=texts))
    safe = legivec("texts", study.path)
    assert "'@carrier" in safe.out and "'=1+1" in safe.out and "--format jsonl" in safe.err
    lines = legivec("texts", study.path, "--format", "jsonl").out.splitlines()
    assert [json.loads(line)["text"] for line in lines] == texts


def test_a_study_shows_itself_in_a_notebook(designed_study):
    html = designed_study(conditions=["<b>mine</b>", "control"], rows=10)._repr_html_()
    assert "relatedness of &lt;b&gt;mine&lt;/b&gt;, control; answers: none" in html


def test_a_full_disk_gets_a_message_and_loses_nothing(legivec, designed_study):
    resource = pytest.importorskip("resource")
    study = designed_study()
    study.database.dispose()
    design = ["design", study.path, "--conditions", "lookup,control", "--texts", "30"]
    done = subprocess.run(
        [sys.executable, "-m", "legivec", *design],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert all_designs(Study(study.path).database)[0].conditions[0].name == "alpha-model"
    assert legivec(*design).code == 0


def test_help_lists_every_command_on_one_whole_line(legivec, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    summaries = dict(re.findall(r"^  (\w+) +(.*)$", legivec("--help").out, re.MULTILINE))
    assert all(re.search(r"[^.]\.$", summaries[name]) for name in COMMANDS)
    assert legivec("--version").out == f"legivec {__version__}\n"


def test_the_shell_completes_commands_and_choices(legivec, monkeypatch):
    monkeypatch.setenv("_LEGIVEC_COMPLETE", "complete_bash")
    for typed, completed in [("legivec rel", "release"), ("legivec design s --task intr", "intrusion")]:
        monkeypatch.setenv("COMP_WORDS", typed)
        monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
        assert legivec().out.split() == [completed]
