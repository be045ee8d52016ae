import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import CountVectorizer

import legivec as public
from embeddings.methods import method_names
from study.design.score_files import read_scores
from study.design.score_tables import validate_scores
from study.errors import UserError
from study.folder import Study
from study.store.designs import all_designs, current_design, load_items

IDS = ["007", "1294030472427835393", "NA"]
NAMES = ["=sum", "text", 'Talk of food, or "lunch"', "音楽"]
SCORES = np.array([[0.5, 0, 0.25, 0], [0, 0, 0, 0], [1e-5, 2, 0, 3]], np.float32)
TABLE = pd.DataFrame(SCORES, pd.Index(IDS, name="text_id"), NAMES)


def scores_of(given):
    return read_scores(given, pd.DataFrame({"text_id": IDS}))


def save_npz(path, matrix, **arrays):
    sparse.save_npz(path, matrix)
    with np.load(path) as saved:
        stored = dict(saved)
    np.savez(path, **(stored | {"text_id": IDS, "names": NAMES} | arrays))


WRITERS = {
    "plain.csv": TABLE.to_csv,
    "excel.csv": lambda path: TABLE.to_csv(path, sep=";", decimal=",", encoding="utf-16"),
    "labelled.csv.gz": lambda path: (
        TABLE.assign(split="train", label="", copy_of="", Remarks="seen").reset_index().to_csv(path)
    ),
    "coded.csv": TABLE.assign(label=[0, 1, 2], **{"Unnamed: 0": [0, 1, 2]}).to_csv,
    "coded.parquet": TABLE.assign(Label=[True, False, True], topic=[-1, 4, 0]).to_parquet,
    "long.csv": TABLE.rename_axis(columns="topic").stack().rename("gamma").to_csv,
    "long.parquet": TABLE.reset_index().melt("text_id").to_parquet,
    "in-order.npz": lambda path: np.savez(path, scores=SCORES, names=NAMES),
    "index.parquet": TABLE.to_parquet,
    "column.parquet": lambda path: TABLE.reset_index().iloc[[0, 1, 2]].assign(split="dev").to_parquet(path),
    "csr.npz": lambda path: save_npz(path, sparse.csr_matrix(SCORES)),
    "csc.npz": lambda path: save_npz(path, sparse.csc_array(SCORES)),
    "coo.npz": lambda path: save_npz(path, sparse.coo_array(SCORES)),
    "dense.npz": lambda path: np.savez(path, scores=SCORES, text_id=IDS, names=NAMES),
}


def dense(weights):
    return weights if isinstance(weights, np.ndarray) else weights.toarray()


@pytest.mark.parametrize("file", WRITERS)
def test_every_form_gives_the_same_matrix(tmp_path, file):
    WRITERS[file](tmp_path / file)
    table = validate_scores(scores_of(tmp_path / file))
    assert (table.text_ids, table.names) == (IDS, NAMES)
    np.testing.assert_array_equal(dense(table.weights), SCORES)


@pytest.mark.parametrize(
    ("cells", "scores"),
    [
        (["1,250", "0.5"], [1250, 0.5]),
        (["1,250", "0,5"], [1.25, 0.5]),
        (["1.250", "0,5"], [1250, 0.5]),
        (["1.250", "7"], [1.25, 7]),
        (["1,250", "2,000,000"], [1250, 2e6]),
        (["1.250,5", "12,5%"], [1250.5, 0.125]),
    ],
)
def test_a_files_other_numbers_show_what_a_comma_means(tmp_path, cells, scores):
    pd.DataFrame({"text_id": ["t0", "t1"], "a": cells, "b": 1}).to_csv(tmp_path / "s.csv", index=False)
    assert dense(scores_of(tmp_path / "s.csv").weights)[:, 0].tolist() == scores


@pytest.mark.parametrize("others", [0, 60])
def test_a_word_that_is_named_like_a_column_of_codes_stays(others):
    counts = pd.DataFrame(0, [f"t{n}" for n in range(20)], ["label", "class", "soup", *range(others)])
    counts.iloc[0, 0], counts["class"] = 2, [0, 1] * 10
    assert validate_scores(scores_of(counts)).names[:2] == ["label", "soup"]
    assert validate_scores(scores_of(counts / 3)).names[:2] == ["label", "class"]


RNG = np.random.default_rng(0)
SHARES = pd.DataFrame(RNG.dirichlet([0.3] * 6, 50), [f"t{n}" for n in range(50)], list("abcdef"))
COUNTS = (10 * SHARES).round()


@pytest.mark.parametrize(
    "strays",
    [
        {"docnum": range(50), "year": 2024, "likes": RNG.poisson(0.5, 50)},
        {"is_reply": [True, False] * 25, "total": 1},
        {"best": SHARES.max(axis=1)},
        {"log_length": RNG.normal(3, 0.2, 50), "brand": "Acme"},
    ],
)
def test_columns_that_are_not_scores_are_left_out(strays):
    table = validate_scores(scores_of(SHARES.assign(**strays)))
    assert table.names == list("abcdef")
    assert all(name in " ".join(table.remarks) for name in strays)


@pytest.mark.parametrize(
    "scores",
    [
        COUNTS.assign(year=2024, n=range(50)),
        (SHARES / 2).assign(year=9.5),
        SHARES.assign(year=40.7, west=-74.1),
    ],
)
def test_a_column_that_would_top_every_list_is_queried(scores):
    with pytest.raises(UserError, match=r"year.* is on another scale"):
        validate_scores(scores_of(scores))


@pytest.mark.parametrize(
    "scores",
    [
        (SHARES / 10).assign(background=0.9),
        COUNTS.assign(a=COUNTS["a"] + 0.5, b=COUNTS["b"] + 0.5),
        SHARES.assign(**dict.fromkeys("pqrst", 10)),
        np.log(SHARES + 0.01),
    ],
)
def test_uneven_dimensions_all_stay(scores):
    assert validate_scores(scores_of(scores)).names == list(scores)


def test_a_bare_matrix_is_numbered_for_naming(tmp_path):
    np.save(tmp_path / "codes.npy", SCORES)
    for given in (SCORES, sparse.csr_matrix(SCORES), tmp_path / "codes.npy"):
        table = validate_scores(scores_of(given))
        assert (table.text_ids, table.names) == (IDS, ["0", "1", "2", "3"])


def test_columns_in_two_levels_get_plain_names():
    columns = pd.MultiIndex.from_product([["very", "not"], ["good", "bad"]])
    assert scores_of(TABLE.set_axis(columns, axis=1).reset_index()).names[:2] == ["very good", "very bad"]


@pytest.mark.parametrize("zeros", [0, 60])
def test_columns_that_a_judge_cannot_tell_apart_are_merged(zeros):
    names = ["Food", "rain", "food ", " ", *(f"word {number}" for number in range(zeros))]
    scores = np.pad([[1, 0, 3, 9], [2, np.nan, 0, 9], [0, 4, 0, 0]], [(0, 0), (0, zeros)])
    table = validate_scores(scores_of(pd.DataFrame(scores, IDS, names)))
    assert sparse.issparse(table.weights) == bool(zeros)
    assert table.names[:2] == ["Food", "rain"]
    assert dense(table.weights)[:, :2].tolist() == [[3, 0], [2, 0], [0, 4]]
    assert len(table.remarks) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,a,b\nt0,1,2", "no column text_id"),
        ("text_id,a,b", "no rows"),
        ("text_id,word,score\nt0,food,1\nt1,rain,2", "goes to --lists"),
        ("text_id,a,b\nt0,1,2\nt1,1,high", 'line 3: the column b holds "high"'),
        ("text_id,a,b\nt0,1,2\nt1,1", "line 3: 2 cells under a header of 3"),
        ('text_id,a,b\nt0,980,"1,250"', 'line 2: the column b holds "1,250", which may have'),
        ("text_id,a,b,c\nt0,-0.5,,-2", "would lead every list"),
        ("text_id,a,label\nt0,0.5,1", "two or more columns of scores"),
        ("text_id,a,b\nt0,1,inf", "infinite"),
        ("text_id,a,b\nt0,1,2\nt0,2,1", "several rows for the text t0"),
        ("text_id,a,b\n1.29E+18,1,2\n1.29E+18,2,1", "spreadsheet has rounded"),
        ("text_id,rank,word\nt0,1,soup\nt0,2,salt", "goes to --lists"),
        ("text_id,topic,p,q\nt0,food,0.1,0.2\nt0,rain,0.3,0.4", "needs one column of scores"),
        ("text_id,topic,logp\nt0,food,-1\nt0,rain,-2\nt1,food,-3", "would lead every list"),
        ("text_id,a,b\nnobody,1,2", "does not have: nobody"),
        ("text_id,a,b\nt0,0,0", "No text has a word"),
    ],
)
def test_faulty_scores_are_refused_and_nothing_is_kept(legivec, make_study, tmp_path, content, message):
    study = make_study(rows=5)
    (tmp_path / "scores.csv").write_text(content + "\n", encoding="utf-8")
    done = legivec("design", study.path, "--scores", f"mine={tmp_path / 'scores.csv'}")
    assert (done.code, message in done.err) == (2, True), done.err
    assert "mine" not in method_names(study)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"names": np.array(NAMES, object)}, "Python objects"),
        ({"names": NAMES[:2]}, "4 columns of scores, but 3 ids and 2 names"),
        ({"indices": np.array([0, 2, 0, 1, 99])}, "cannot be read as a matrix"),
        ({"text_id": [7.0, 1.294030472427835e18, 1.0]}, "floats"),
    ],
)
def test_a_faulty_npz_is_refused(tmp_path, arrays, message):
    save_npz(tmp_path / "codes.npz", sparse.csr_array(SCORES), **arrays)
    with pytest.raises(UserError, match=message):
        validate_scores(scores_of(tmp_path / "codes.npz"))


def labelled_scores(corpus, words, informative):
    scores = np.random.default_rng(0).random((len(corpus), len(words)))
    scores[:, 0] += 3 * informative * corpus["label"].eq("positive").to_numpy()
    return pd.DataFrame(scores, corpus["text_id"], words).sample(frac=1, random_state=0)


def test_texts_without_a_word_are_counted(legivec, make_study, tmp_path):
    (tmp_path / "nmf.csv").write_text("text_id,a,b\nt0,1,2\nt1,0,0\nt2,3,1\n", encoding="utf-8")
    done = legivec("design", make_study(rows=5).path, "--scores", tmp_path / "nmf.csv", "--judges", 1)
    assert "Round 1: 2 texts" in done.err
    assert "nmf gives no word to 1 of these texts" in done.err
    assert "nmf has only 2 feature words" in done.err
    assert "will lead with Top-1" in done.err


@pytest.mark.parametrize("command", [["weights"], ["explain", "--format", "csv"]])
def test_the_columns_of_other_texts_can_be_named(legivec, make_study, tmp_path, command):
    (tmp_path / "new.csv").write_text("key,said,asked\nq7,Soup for lunch,Why\n", encoding="utf-8")
    run = *command, make_study(rows=20).path, "--condition", "lookup", "--input", tmp_path / "new.csv"
    assert "--text-column" in legivec(*run).err
    assert legivec(*run, "--text-column", "said", "--id-column", "key").out.splitlines()[1].startswith("q7,")


def test_a_matrix_gets_lists_an_f_score_and_a_control_of_its_vocabulary(legivec, make_study):
    study = make_study()
    corpus, words = study.corpus(), [f"{letter}-word" for letter in "abcdefghijklmnopqrst"]
    sentences = [f"The writer says at some length, and with feeling, that {word} matters." for word in words]
    scores = {
        "sharp": labelled_scores(corpus, words, informative=True),
        "noise": labelled_scores(corpus, words, informative=False),
        "wordy": labelled_scores(corpus.head(100), sentences, informative=True),
    }
    sharp, noise, wordy, *_, shared, own = public.design(study, scores=scores, texts=6).conditions
    assert sharp.f_score.mean > 0.95 > 0.7 > noise.f_score.mean
    assert wordy.f_score is None
    assert (shared.name, shared.serves, own.serves) == ("control:sharp", ("sharp", "noise"), ("wordy",))

    for item in load_items(study.database):
        if item.condition in scores:
            assert set(item.words) == set(scores[item.condition].loc[item.text_id].nlargest(10).index)
        elif item.condition.startswith("control"):
            assert set(item.words) <= set(words if item.condition == shared.name else sentences)

    printed = legivec("weights", study.path, "--condition", "sharp").out
    kept = pd.read_csv(io.StringIO(printed), index_col="text_id")
    pd.testing.assert_frame_equal(kept, scores["sharp"].loc[corpus["text_id"]], atol=1e-6)
    assert legivec("design", study.path, "--conditions", "sharp,control", "--texts", 3).code == 0
    again = current_design(study.database).conditions[0]
    assert (again.fingerprint, again.f_score) == (sharp.fingerprint, sharp.f_score)


def test_a_models_printed_weights_are_judged_as_the_model_is(legivec, trained, tmp_path):
    (tmp_path / "copy.csv").write_text(legivec("weights", trained.path).out, encoding="utf-8")
    options = "--scores", tmp_path / "copy.csv", "--conditions", "seeded-dbow,control", "--texts", 30
    assert "too alike" in legivec("design", trained.path, *options).err
    design = current_design(trained.database)
    copy, model, control = design.conditions
    assert copy.f_score == model.f_score
    assert control.serves == ("copy", "seeded-dbow")
    assert [overlap.share for overlap in design.facts.overlaps] == [1]


def test_weights_of_other_texts(legivec, make_study, tmp_path):
    (tmp_path / "new.csv").write_text('id,text\n"=1,2",Pizza for lunch\n007,zzqx\n', encoding="utf-8")
    done = legivec("weights", make_study().path, "--condition", "lookup", "--input", tmp_path / "new.csv")
    table = pd.read_csv(io.StringIO(done.out), index_col="text_id", dtype={"text_id": str})
    assert table.index.tolist() == ["'=1,2", "007"]
    assert "food" in table.iloc[0].nlargest(2)
    assert not table.iloc[1].any()


def test_a_language_without_dictionary_model_or_labels_is_enough(legivec, tmp_path):
    foods = ["pan", "sopa", "queso", "arroz", "pescado", "fruta"]
    texts = [f"Hoy comimos {first} con {second}" for first in foods for second in foods if first != second]
    (tmp_path / "textos.txt").write_text("\n".join(texts), encoding="utf-8")
    assert legivec("init", tmp_path / "es", "--corpus", tmp_path / "textos.txt", "--lang", "es").code == 0
    counts = CountVectorizer(vocabulary=[*foods, *(f"otro{n}" for n in range(30))]).fit(texts)
    frozen = public.design(tmp_path / "es", scores={"palabras": counts}, people=2)
    assert [(own.longest, own.f_score) for own in frozen.conditions] == [(2, None)] * 3
    assert frozen.facts.lists[0].repeats_text == 1 > frozen.facts.lists[1].repeats_text
    assert public.weights(tmp_path / "es", "palabras").sparse.to_dense().sum(axis=1).eq(2).all()
    assert (
        "cannot score new ones"
        in legivec(
            "weights", tmp_path / "es", "--condition", "palabras", "--input", tmp_path / "textos.txt"
        ).err
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scores": TABLE}, "needs a name"),
        ({"scores": {"lookup": TABLE}}, "legivec's own"),
        ({"scores": {"a,b": TABLE}}, "cannot name a method"),
        ({"scores": {"m": TABLE.reset_index(drop=True)}}, "no column text_id"),
        ({"scores": {"m": SCORES}}, "3 rows and no ids"),
        ({"scores": {"m": [1, 2]}}, "list cannot be judged"),
        ({"scores": {"m": CountVectorizer()}}, "not fitted"),
        ({"scores": {"m": NMF(1).fit(SCORES)}}, "Put it in a Pipeline"),
        ({"texts": 0}, "whole number"),
        ({"layout": "grid"}, "no layout grid"),
    ],
)
def test_misuse_from_python_is_refused(make_study, arguments, message):
    study = make_study(rows=5)
    with pytest.raises(UserError, match=message):
        public.design(study, **arguments)
    assert not all_designs(Study(study.path).database)


def test_a_copied_column_of_shares_costs_no_dimension():
    assert validate_scores(scores_of(SHARES.assign(again=SHARES["a"]))).names == list("abcdef")


@pytest.mark.parametrize("name", ["doc_id", "document"])
def test_ids_are_found_as_r_packages_call_them_and_the_user_is_told(name):
    table = scores_of(TABLE.rename_axis(name).reset_index().melt(name))
    assert table.text_ids == IDS and f"ids in {name}" in table.remarks
    assert scores_of(TABLE.assign(**{name: 0.5}).reset_index()).text_ids == IDS


@pytest.mark.parametrize(
    "scores",
    [SHARES.assign(entropy=np.linspace(0.5, 1.5, 50), sure=0.7), (SHARES / 3).assign(total=1 / 3)],
)
def test_a_total_and_two_measures_beside_shares_are_left_out(scores):
    assert validate_scores(scores_of(scores)).names == list("abcdef")


def test_a_long_table_may_give_most_texts_one_topic():
    long = SHARES.rename_axis("text_id").reset_index().melt("text_id").nlargest(20, "value")
    long = pd.concat([long, long.head(1).assign(variable="g", value=0.05)])
    assert scores_of(long).weights.nnz == 21


def test_unheaded_row_numbers_beside_counts_are_left_out(tmp_path):
    COUNTS.rename_axis("text_id").reset_index().to_csv(tmp_path / "counts.csv")
    assert validate_scores(scores_of(tmp_path / "counts.csv")).names == list("abcdef")


def test_a_maximum_and_a_flag_beside_scores_of_any_scale_are_left_out():
    scores = SHARES.mul(np.linspace(1, 5, 50), axis=0)
    scores = scores.assign(best=scores.max(axis=1), is_reply=np.arange(50) % 2 == 0)
    assert validate_scores(scores_of(scores)).names == list("abcdef")


def test_each_texts_best_scores_are_no_dimensions():
    best = pd.DataFrame(-np.sort(-SHARES)[:, :3], SHARES.index).add_prefix("score").assign(label0="food")
    with pytest.raises(UserError, match="best scores and not dimensions"):
        validate_scores(scores_of(best))
