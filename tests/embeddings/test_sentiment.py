import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

from embeddings.engine import TokenIds
from embeddings.evaluation.classifier import (
    COSTS,
    SENTIMENTS,
    Classifier,
    scale_rows,
    scorable_tasks,
    sentiment_task,
)
from embeddings.evaluation.sentiment import (
    count_matrix,
    model_predictions,
    polarity_table,
    tfidf_matrix,
)
from embeddings.methods.matrix import MatrixMethod
from embeddings.methods.scoring import Scorer, method_f_score
from study.folder import Study
from study.methods.conditions import Condition
from study.methods.model_names import ModelName
from study.settings import Settings


def blobs(rows=300, classes=2, dimensions=12, gap=1.0):
    rng = np.random.default_rng(0)
    labels = np.minimum(rng.integers(classes + 2, size=rows), classes - 1)
    vectors = rng.normal(size=(rows, dimensions)) + gap * np.eye(dimensions)[labels]
    return vectors.astype(np.float32), labels


def corpus_of(classes):
    return pd.DataFrame(
        {
            "text_id": [f"t{n}" for n in range(len(classes))],
            "label": np.array(SENTIMENTS)[classes],
            "split": np.resize(["train", "train", "train", "dev", "test"], len(classes)),
            "copy_of": "",
        }
    )


@pytest.mark.parametrize("cost", [0.01, 3.0])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_the_svm_predicts_as_liblinear_does(classes, cost, stored):
    vectors, labels = blobs(classes=classes)
    vectors = scale_rows(vectors, slice(None))
    weights = np.bincount(labels)[labels] ** {2: -0.5, 3: -1.0}[classes]
    weights /= weights.mean()
    expected = LinearSVC(C=cost, tol=1e-8).fit(vectors, labels, sample_weight=weights).predict(vectors)
    svm = Classifier(stored(vectors), labels)
    svm.best_cost()  # earlier fits must leave no trace
    assert np.mean(svm.predict(cost, slice(None)) == expected) > 0.99


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("gap", [0, 1, 8])
def test_the_search_finds_the_cost_with_the_least_loss(gap, stored):
    vectors, labels = blobs(dimensions=60, gap=gap)
    classifier = Classifier(stored(vectors / 8), labels)
    found = classifier._held_out_loss(classifier.best_cost())
    assert found == pytest.approx(min(map(classifier._held_out_loss, COSTS)), rel=0.02)


def test_the_baseline_is_scikit_learns_tfidf_with_bigrams():
    rng = np.random.default_rng(1)
    texts = [rng.integers(40, size=rng.integers(9)).tolist() for _ in range(300)]
    written = [" ".join(f"w{word}" for word in text) for text in texts]
    expected = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(written[:200]).transform(written)
    ours = tfidf_matrix(TokenIds.of(texts), 200)
    assert (ours @ ours.T).toarray() == pytest.approx((expected @ expected.T).toarray(), abs=1e-5)


def scored(folder, corpus, weights, **settings):
    study = Study.create(folder, Settings(language="en", **settings), corpus.assign(text="a text"))
    names = list(map(str, range(weights.shape[1])))
    method = MatrixMethod(Condition("own"), names, weights, np.ones(len(corpus), bool))
    return method_f_score(study, method, corpus), Scorer(study, corpus), method


@pytest.mark.parametrize("columns", [12, 3000])
def test_a_matrix_gets_one_score_however_it_is_stored(columns, tmp_path):
    vectors, classes = blobs(gap=3)
    weights, corpus = np.pad(np.maximum(vectors, 0), ((0, 0), (0, columns - 12))), corpus_of(classes)
    score = scored(tmp_path / "dense", corpus, weights)[0]
    assert score == scored(tmp_path / "sparse", corpus, sparse.csr_array(weights))[0]
    assert score.texts == 60 and score.mean > 0.8 and score.shown > 0.8
    assert scored(tmp_path / "unlabelled", corpus.assign(label=""), weights)[0] is None


def test_f_shown_exposes_a_readable_front_on_an_opaque_vector(tmp_path):
    vectors, classes = blobs(gap=4)
    decoy = np.hstack([np.full((len(vectors), 10), 10, np.float32), vectors])
    score = scored(tmp_path, corpus_of(classes), decoy)[0]
    assert score.mean > 0.95 and score.shown < 0.55


def test_any_classes_get_scikit_learns_macro_f(tmp_path):
    vectors, classes = blobs(classes=5, gap=3)
    corpus = corpus_of(classes % 2).assign(
        label=np.array(["fees", "cards", "positive", "loans", "app"])[classes]
    )
    corpus.loc[4, "label"], corpus.loc[9, "label"] = "only in a test text", ""
    score, scorer, method = scored(tmp_path, corpus, vectors, classes=True)
    expected = f1_score(scorer.task.scored_labels, scorer.predicted(scorer.task, method), average="macro")
    assert score.mean == pytest.approx(expected) and 0.6 < expected < 5 / 6
    assert (score.classes, score.texts, score.positive) == (6, 59, None)


def test_bigrams_do_not_span_texts():
    counts = count_matrix(TokenIds.of([[0, 1, 0, 1], [], [2]]), bigrams=True)
    assert counts.toarray().tolist() == [[2, 2, 0, 2, 1], [0] * 5, [0, 0, 1, 0, 0]]


def test_copies_and_other_labels_are_in_no_task():
    corpus = corpus_of(np.resize([0, 1, 2], 30))
    corpus.loc[0, "copy_of"], corpus.loc[1, "label"] = "t3", "mixed"
    two, three = scorable_tasks(corpus)
    assert set(three.rows) == set(range(2, 30))
    assert set(corpus["label"].iloc[two.rows]) == {"positive", "negative"}
    assert set(corpus["split"].iloc[two.rows[: two.known]]) == {"train", "dev"}
    assert "test" not in set(corpus["split"].iloc[sentiment_task(corpus, 2, "dev").rows])


def test_one_class_gives_no_task():
    assert scorable_tasks(corpus_of(np.zeros(20, int))) == []


def test_test_texts_shape_no_other_prediction():
    vectors, classes = blobs(classes=3)
    corpus = corpus_of(classes)

    def predicted():
        models = {ModelName.SEEDED_DBOW: vectors, ModelName.SEEDED_DM: vectors**2}
        table = model_predictions(corpus, scorable_tasks(corpus), models, 1).query("classes == 3")
        return table["predicted"][table["text_id"] != "t4"].tolist()

    before = predicted()
    tested = corpus["split"] == "test"
    corpus.loc[tested, "label"] = corpus.loc[tested, "label"].to_numpy()[::-1]
    vectors[4] = 1000
    assert predicted() == before


def test_polarity_comes_from_a_classifier_that_did_not_see_the_label():
    # With more dimensions than texts, a classifier that saw these random labels would repeat them all.
    vectors, _ = blobs(rows=200, dimensions=400, gap=0)
    corpus = corpus_of(np.arange(200) % 2)
    corpus.loc[1, "copy_of"] = "t0"
    polarity = polarity_table(corpus, sentiment_task(corpus), vectors)["polarity"]
    assert polarity.eq(corpus["label"]).mean() < 0.65
    assert polarity[1] == polarity[0]


def test_polarity_follows_clear_classes():
    vectors, classes = blobs(classes=3, gap=6)
    corpus = corpus_of(classes)
    table = polarity_table(corpus, sentiment_task(corpus, 3), vectors)
    assert table["polarity"].eq(corpus["label"]).mean() > 0.95
