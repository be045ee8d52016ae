"""Studies as earlier versions stored them, with what those versions printed. Never rewrite one.

Their texts are model-written and their answers simulated.
"""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from annotate.app import create_app
from study.folder import Study

UNFINISHED_SESSION = "b" * 32


def table(text):
    return pd.read_csv(io.StringIO(text), dtype={"text_id": str})


@pytest.mark.parametrize(
    "stored", sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda path: path.name
)
def test_a_stored_study_opens_whole(legivec, tmp_path, stored):
    study = shutil.copytree(stored / "study", tmp_path / "study")
    printed = {
        "judgments.csv": legivec("judgments", study),
        "explained.csv": legivec("explain", study, "Great pizza on the train", "--top", 3, "--format", "csv"),
    }
    for name, done in printed.items():
        then = table((stored / name).read_text(encoding="utf-8"))
        assert not then.empty
        # Processors round differently.
        pd.testing.assert_frame_equal(table(done.out)[then.columns], then, atol=0.01)

    assert legivec("report", study).code == 0
    findings = json.loads((study / "report" / "report.json").read_bytes())
    assert findings["readability"] and findings["f_scores"] and findings["correlations"]
    assert "Text 3 of" in create_app(Study(study)).test_client().get(f"/judge/{UNFINISHED_SESSION}").text
    assert "Round 2" in legivec("design", study, "--texts", 2).err
