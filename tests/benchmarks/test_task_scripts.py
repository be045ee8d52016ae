import re


def test_fit_sheets_are_blind_and_score_as_they_were_filled(run_benchmark, make_study, tmp_path):
    study = make_study(rows=400)
    options = "--dimensions", 4, "--conditions", "named:lookup", "lookup"
    run_benchmark("fit_methods.py", "sheets", study.path, tmp_path, *options)
    sheet = (tmp_path / "sheets" / f"{study.path.name}-1.txt").read_text(encoding="utf-8")
    assert "lookup" not in sheet
    numbers = re.findall(r"^(\d+)\. ", sheet, re.MULTILINE)
    answers = tmp_path / "sheets" / re.search(r"\S+answers.txt", sheet)[0]
    answers.write_text("".join(f"{number}: a\n" for number in numbers))
    printed = run_benchmark("fit_methods.py", "score", tmp_path)
    assert f"{len(numbers)} of {len(numbers)} texts" in printed
    assert printed.count("lookup |") == 2
