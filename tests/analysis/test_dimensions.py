import pandas as pd
import pytest

from analysis.statistics.words import dimension_rates


@pytest.mark.parametrize(
    ("found", "judges", "is_above"), [(1, 1, False), (2, 3, False), (0, 5, False), (2, 2, True), (3, 5, True)]
)
def test_a_lucky_guess_does_not_put_a_dimension_above_chance(found, judges, is_above):
    screen = {"design_id": "1", "condition": "lda", "text_id": "topic", "word": "moon"}
    table = pd.DataFrame(screen | {"related": [1] * found + [0] * (judges - found)})
    assert dimension_rates(table, {}, 1 / 6)["above_chance"].item() == is_above
