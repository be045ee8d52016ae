import pandas as pd
import pytest

from study.errors import UserError
from study.folder.results import Result


@pytest.mark.parametrize(
    ("result", "part", "may_delete"),
    [
        (Result.PREDICTIONS, "", True),
        (Result.PREDICTIONS, "round-1", False),
        (Result.LABELS_BEFORE_VOTES, "", False),
    ],
)
def test_no_message_says_to_delete_an_only_copy(make_study, result, part, may_delete):
    study = make_study(rows=3)
    study.write_result(result, pd.DataFrame({"text_id": ["007"]}), part)
    assert study.read_result(result, part)["text_id"].tolist() == ["007"]
    study.result_path(result, part).write_text("{", encoding="utf-8")
    with pytest.raises(UserError, match="is damaged") as refused:
        study.read_result(result, part)
    assert ("Delete" in str(refused.value)) == may_delete
