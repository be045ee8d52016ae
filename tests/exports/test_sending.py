import re

import pytest
from openpyxl import load_workbook

from exports.options import ExportOptions
from exports.sending import Bundle
from study.records import ItemKind
from study.store.designs import all_designs, current_design, load_items
from tests.exports.crowd import AWKWARD, PLATFORMS, read_rows, uploaded

YAHOO_START = "設問ID(半角英数字20文字以内)\tチェック設問有無(0:無 1:有)\tチェック設問の解答(F04用)\t"


@pytest.fixture
def export(legivec, tmp_path):
    def run(study, platform, *options, out="out"):
        return legivec("export", study.path, "--platform", platform, "--out", tmp_path / out, *options)

    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_only_ids_texts_and_words_leave_and_always_the_same(platform, designed_study, export, tmp_path):
    study = designed_study(rows=10)
    assert [export(study, platform, out=out).code for out in "aab"] == [0, 0, 0]
    files = contents(tmp_path / "a")
    assert files == contents(tmp_path / "b")
    assert {"steps.md", "instructions.html"} < set(files)
    kinds = {item.id: item.kind for item in load_items(study.database)}
    for name in files.keys() - {name for name in files if name.endswith("xlsx")}:
        secrets = r"alpha-model|beta-model|control|positive|negative|\bt\d\b|check\d|\brank|expected"
        assert not re.search(secrets, re.sub("|".join(kinds), "", files[name].decode())), name
    batches = uploaded(platform, tmp_path / "a").values()
    assert [sorted(kinds[task.id] for task in tasks) for tasks in batches] == [
        [ItemKind.CHECK] * 2 + [ItemKind.TASK] * 6
    ] * 3


def test_an_exported_round_is_kept(designed_study, export):
    study = designed_study(rows=10)
    export(study, "turkle")
    designed_study(study=study)
    assert [design.id for design in all_designs(study.database)] == [1, 2]


def test_a_filled_in_sheet_is_never_overwritten(designed_study, export, tmp_path):
    study = designed_study(rows=10)
    export(study, "csv")
    (tmp_path / "out" / "batch-2.csv").write_text("filled in", encoding="utf-8")
    (tmp_path / "out" / "batch-1.csv").unlink()
    before = contents(tmp_path / "out")
    refused = export(study, "csv")
    assert refused.code == 2 and "batch-2.csv" in refused.err
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("platform", [name for name in PLATFORMS if name != "labelstudio"])
def test_no_cell_is_a_formula(platform, designed_study, export, tmp_path):
    export(designed_study(texts=["=1+1", "+1", "-1", "@a", "\t=1", " =1"], rows=10), platform)
    for path in uploaded(platform, tmp_path / "out"):
        for row in read_rows(path, "\t" if path.suffix == ".tsv" else ","):
            assert not any(re.match(r"\s*[-=+@]", cell) for cell in row.values())


def test_a_workbook_holds_texts_as_they_are(designed_study, export, tmp_path):
    export(designed_study(texts=AWKWARD, checks=0, rows=10), "csv")
    cells = load_workbook(tmp_path / "out" / "batch-1.xlsx").active["C"][1:]
    assert {(cell.value, cell.data_type) for cell in cells} == {(text, "s") for text in AWKWARD}


@pytest.mark.parametrize(("limits", "sizes"), [({"rows": 3}, [3, 3, 2]), ({"size": 2 + 5 * 12 + 4}, [5, 3])])
def test_batches_split_at_the_limits(limits, sizes, designed_study, tmp_path):
    study = designed_study(conditions=["own"], rows=10)
    bundle = Bundle(
        study, current_design(study.database), load_items(study.database), ExportOptions(), tmp_path
    )
    bundle.add_batches("txt", lambda item: item.id, ("[", ",", "]"), **limits)
    assert list(bundle.files) == [f"batch-1-part-{n + 1}.txt" for n in range(len(sizes))]
    assert [content.count(b",") + 1 for content in bundle.files.values()] == sizes
    assert max(map(len, bundle.files.values())) <= limits.get("size", 1000)


def test_yahoo_fills_the_downloaded_template(designed_study, export, tmp_path):
    header = YAHOO_START + "F01:ラベル\tF02:ラベル\tF03:ラベル\tF04:チェックボックス\tF05:ラベル"
    (tmp_path / "template.tsv").write_bytes(f"{header}\r\n".encode("cp932"))
    texts = ['@a ## "b"\n#c 😀髙é', "そのまま #タグ", "長" * 20_000]
    study = designed_study(texts=texts, conditions=["own"], checks=0, language="ja", rows=10)
    done = export(study, "yahoo", "--template", tmp_path / "template.tsv", "--encoding", "cp932")
    assert "Texts changed to fit yahoo: 2" in done.err
    first, *lines = (tmp_path / "out" / "batch-1.tsv").read_text(encoding="cp932").splitlines()
    rows = sorted((line.split("\t") for line in lines), key=lambda row: len(row[4]))
    assert first == header
    assert rows[0][4] == "「そのまま #タグ」"
    assert rows[1][4] == "「＠a ＃＃ ”b”##＃c [grinning face]髙[latin small letter e with acute]」"
    assert rows[2][4].endswith("長…」") and sum(map(len, rows[2])) <= 10_000
    assert rows[0][6].endswith("@どれも関係ない") and rows[0][6].count("@") == 10


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (YAHOO_START + "F01:ラベル\tF04:テキストエリア", "exactly one チェックボックス"),
        ("", "not a Yahoo template"),
    ],
)
def test_an_unfit_yahoo_template_writes_nothing(header, message, designed_study, export, tmp_path):
    (tmp_path / "template.tsv").write_text(header, encoding="utf-8")
    assert message in export(designed_study(rows=10), "yahoo", "--template", tmp_path / "template.tsv").err
    assert not (tmp_path / "out").exists()


def test_an_option_of_another_platform_is_refused(designed_study, export):
    assert "only for --platform yahoo" in export(designed_study(rows=10), "turkle", "--encoding", "cp932").err


def test_own_instructions_stay_text(designed_study, export, tmp_path):
    export(designed_study(serve={"instructions": "<b>Read</b> ${text}"}, rows=10), "turkle")
    files = contents(tmp_path / "out")
    assert b"&lt;b&gt;Read&lt;/b&gt; &#36;{text}" in files["template.html"]
    assert b"&lt;b&gt;Read" in files["instructions.html"]
