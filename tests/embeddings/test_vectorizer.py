import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from embeddings.vectorizer import FeatureWordVectorizer
from study.errors import UserError


def test_shuffled_rows_keep_their_index_beside_other_columns(tmp_path):
    (tmp_path / "words.txt").write_text("pizza food\nguitar music\n", encoding="utf-8")
    table = pd.DataFrame({"text": ["good pizza", "loud guitar"] * 5, "is_food": [True, False] * 5})
    table = table.sample(frac=1, random_state=0)
    vectorizer = FeatureWordVectorizer(dictionary=tmp_path / "words.txt")
    both = ColumnTransformer([("words", vectorizer, "text")], remainder="passthrough")
    for joined in (both.set_output(transform="pandas").fit_transform(table), both.transform(table)):
        assert joined.index.equals(table.index)
        assert (joined["words__food"] > joined["words__music"]).equals(joined["remainder__is_food"])
    assert np.array_equal(vectorizer.fit_transform(iter(table["text"])), joined.iloc[:, :2])


def test_a_grid_search_reaches_the_training_settings(tmp_path):
    (tmp_path / "words.txt").write_text("pizza food\nguitar music\n", encoding="utf-8")
    vectorizer = FeatureWordVectorizer(dictionary=tmp_path / "words.txt", n_jobs=-1)
    grid = {"featurewordvectorizer__epochs": [2], "featurewordvectorizer__random_state": np.array([7])}
    search = GridSearchCV(make_pipeline(vectorizer, LinearSVC()), grid, cv=2, error_score="raise")
    model = search.fit(["good pizza", "loud guitar"] * 4, [0, 1] * 4).best_estimator_[0].model_
    assert (model.hyperparameters.epochs, model.hyperparameters.seed) == (2, 7)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"study": "s", "language": "ja"}, "leave out language"),
        ({"study": "s", "dictionary": "d.txt", "epochs": 2}, "leave out dictionary, epochs"),
        ({"study": "s", "random_state": 0}, "leave out random_state"),
        ({"epochs": 2, "settings": {"epochs": 3}}, "repeats epochs"),
        ({"epochs": -1}, "setting epochs"),
        ({"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_an_argument_is_used_or_refused(arguments, message):
    with pytest.raises(UserError, match=message):
        FeatureWordVectorizer(**arguments).fit(["pizza"])


@pytest.mark.filterwarnings("error")
def test_a_random_model_is_blended_though_its_texts_have_no_core_word():
    vectorizer = FeatureWordVectorizer(model="random-dm:blended").fit(["zzq qqz"] * 3)
    assert vectorizer.get_feature_names_out()[vectorizer.transform(["A guitar"]).argmax()] == "music"


def test_settings_must_be_a_dict():
    with pytest.raises(UserError, match="must be a dict"):
        FeatureWordVectorizer(settings="window=3").fit(["Great pizza"])
