import json
import re


def test_reading(run_benchmark, tmp_path):
    (tmp_path / "texts.txt").write_text("Fish & chips with the family\n", encoding="utf-8")
    printed = run_benchmark("reading.py", tmp_path / "texts.txt", "--posts", 60, "--dimensions", 40)
    assert "design --scores" in printed


def test_concept_sheets_are_blind_and_scored_by_tool(run_benchmark, tmp_path):
    found = [{"corpus": "c", "tool": tool, "heading": tool[-1], "posts": ["a"] * 12} for tool in ("T1", "T2")]
    (tmp_path / "found.json").write_text(json.dumps(found))
    run_benchmark("concepts.py", "sheets", tmp_path, tmp_path / "keys", tmp_path / "found.json")
    sheet = (tmp_path / "c.txt").read_text()
    assert "T1" not in sheet and sheet.count("- a") == 20
    answers = {"1": "yes 9", "2": "no 3"}
    lines = [f"{item}: {answers[heading]}" for item, heading in re.findall(r"## (\d): (\d)", sheet)]
    (tmp_path / "c.answers.txt").write_text("\n".join(lines))
    table = run_benchmark("concepts.py", "score", tmp_path, tmp_path / "keys")
    assert "| c | T1 | 1 of 1" in table and "| all | T2 | 0 of 1" in table


def test_concepts(run_benchmark, make_study):
    assert "of 2 runs" in run_benchmark("concepts.py", "shuffle", make_study(rows=60).path, "--runs", 2)
