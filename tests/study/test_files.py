import json
from pathlib import Path

import pytest

from study.errors import UserError
from study.io.files import WRITTEN, write_outputs


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != WRITTEN]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_rerun_renews_its_own_files_and_removes_those_it_no_longer_writes(tmp_path):
    write_outputs(tmp_path, {"a": "1", "t/b": b"1", "t/c": "1", "same": "1"}, "report")
    (tmp_path / "t/c").write_text("mine")
    assert write_outputs(tmp_path, {"a": "2", "same": "1"}, "report") == [tmp_path / "a"]
    assert contents(tmp_path) == {"a": "2", "t/c": "mine", "same": "1"}


@pytest.mark.parametrize("origin", ["user", "edited", "other writer", "no writer"])
def test_a_file_in_the_way_stops_everything(tmp_path, origin):
    writer = "" if origin == "no writer" else "report"
    if origin != "user":
        write_outputs(tmp_path, {"a": "1"}, "release" if origin == "other writer" else writer)
    if origin in ("user", "edited"):
        (tmp_path / "a").write_text("mine")
    before, reached = contents(tmp_path), []
    with pytest.raises(UserError, match="already has a,"):
        write_outputs(tmp_path, {"b": "2", "a": "2"}, writer, lambda: reached.append(1))
    assert (contents(tmp_path), reached) == (before, [])


def test_an_edited_file_stays_while_its_content_would_not_change(tmp_path):
    write_outputs(tmp_path, {"sheet": "[fill in]", "data": "1"}, "release")
    (tmp_path / "sheet").write_text("filled in")
    write_outputs(tmp_path, {"sheet": "[fill in]", "data": "2"}, "release")
    assert contents(tmp_path) == {"sheet": "filled in", "data": "2"}


def test_an_interrupted_run_can_be_repeated(tmp_path, monkeypatch):
    write_outputs(tmp_path, {"a": "1", "b": "1"}, "report")
    replace = Path.replace

    def interrupted(draft, target):
        if target.name == "b":
            raise KeyboardInterrupt
        return replace(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        write_outputs(tmp_path, {"a": "2", "b": "2"}, "report")
    write_outputs(tmp_path, {"a": "3", "b": "3"}, "report")
    assert contents(tmp_path) == {"a": "3", "b": "3"}


def test_a_strangers_record_deletes_nothing_outside_its_folder(tmp_path):
    write_outputs(tmp_path, {"thesis": "text"}, "report")
    digests = json.loads((tmp_path / WRITTEN).read_text())["report"]["thesis"]
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / WRITTEN).write_text(json.dumps({"report": {"../thesis": digests}}))
    write_outputs(tmp_path / "out", {"a": "1"}, "report")
    assert (tmp_path / "thesis").exists()
