import doctest
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import csr_array

from embeddings.methods import open_method
from study.errors import UserError
from study.methods.method import NO_COLUMN, has_list, top_columns


@given(
    arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([-2, -1, 0, 1, 2, 3])),
    st.integers(1, 7),
)
def test_a_list_is_the_largest_weights_without_absent_words_dense_or_sparse(weights, count):
    expected = []
    for row in weights.tolist():
        order = sorted(range(len(row)), key=lambda column: -row[column])
        signed = min(row) < 0 and 2 * row.count(0) < len(row)
        listed = [column for column in order if signed or row[column] > 0][:count]
        expected.append(listed + [NO_COLUMN] * (count - len(listed)))
    for matrix in (weights, csr_array(weights)):
        assert top_columns(matrix, count).tolist() == expected
        assert has_list(matrix).tolist() == [row[0] != NO_COLUMN for row in expected]


def test_a_method_gives_a_corpus_text_the_row_that_it_gives_the_same_new_text(trained):
    rows = trained.corpus().iloc[[30, 7, 12]]
    methods = [
        open_method(trained, name)
        for name in ("seeded-dbow", "seeded-dbow:paper", "random-dm:mapped", "lookup")
    ]
    assert len({method.condition.fingerprint for method in methods}) == len(methods)
    for method in methods:
        new = method.weights([*rows["text"], "zzqx"])
        assert has_list(new).tolist() == [True, True, True, False]
        np.testing.assert_allclose(method.corpus_weights(rows), new[:3], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("seeded", "no condition seeded. Choose from seeded-dbow"),
        ("seeded-dm:raw", "no readout raw"),
        ("lookup:mapped", "no condition"),
        ("seeded-dm@2", "no condition"),
    ],
)
def test_a_wrong_name_is_refused_with_the_choices(trained, name, message):
    with pytest.raises(UserError, match=message):
        open_method(trained, name)


def test_stored_rows_are_never_matched_to_a_corpus_of_another_length(trained):
    trained.write_corpus(trained.corpus()[1:])
    with pytest.raises(UserError, match="corpus has changed"):
        open_method(trained, "seeded-dbow")


@pytest.mark.parametrize(
    "module", ["study.methods.method", "study.methods.conditions", "study.design.list_cells"]
)
def test_the_examples_in_docstrings_hold(module):
    outcome = doctest.testmod(import_module(module))
    assert outcome.attempted > outcome.failed == 0
