"""A study in a third language, from a list of concepts through Chromium to the report."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from legivec import design, weights
from study.folder import Study

THINGS = {
    "comida": "la paella,el gazpacho,la tortilla,el jamón",
    "música": "la guitarra,el concierto,la canción,el coro",
    "deportes": "el fútbol,la carrera,el tenis,la natación",
    "viajes y aventuras": "el avión,la playa,el hotel,la montaña",
}
OPENINGS = ("¡Cómo me encanta {} en verano!", "Mi niña odia {} los lunes", "¿Alguien recomienda {} mañana?")
POSTS = [
    form.format(thing) for things, form in product(THINGS.values(), OPENINGS) for thing in things.split(",")
]


@pytest.fixture
def instant_encoder(tmp_path):
    """A real sentence-transformers model, with a random vector for each piece of a word."""
    library = pytest.importorskip("sentence_transformers")
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers.implementations import ByteLevelBPETokenizer

    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(POSTS, show_progress=False)
    vectors = np.random.default_rng(0).normal(size=(pieces.get_vocab_size(), 32)).astype(np.float32)
    model = library.SentenceTransformer(modules=[StaticEmbedding(pieces._tokenizer, vectors)])
    model.save(str(tmp_path / "encoder"), create_model_card=False)
    return tmp_path / "encoder"


def click(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()


def judge(page, address, favourites):
    """Ticks a word only if it is the encoder's first for that text."""
    page.goto(address)
    assert page.locator("html").get_attribute("lang") == "es"
    assert "Estas páginas las tradujo un modelo de lenguaje." in page.inner_text("main")
    for button in ("Acepto", "Empezar", "Omitir", "Omitir"):
        click(page, button)
    while not page.locator(".code").count():
        text, words = page.inner_text("blockquote"), page.locator(".words [translate=no]").all_inner_texts()
        assert not any(name in page.content() for name in ("encoder", "nmf", "control:"))
        if text in favourites:
            ticked = [favourites[text]] if favourites[text] in words else ["Ninguna de estas"]
        else:
            assert "Control de atención" in text
            ticked = [text.partition("«")[2].partition("»")[0]]
        for word in ticked:
            page.locator(".words").get_by_text(word, exact=True).click()
        click(page, "Siguiente")


@pytest.mark.usefixtures("without_figures")
def test_the_encoder_against_nmf_and_their_controls(legivec, instant_encoder, hosted, page, tmp_path):
    posts, names, path = tmp_path / "tuits.csv", tmp_path / "temas.csv", tmp_path / "estudio"
    pd.DataFrame({"texto": POSTS}).to_csv(posts, index=False)
    pd.DataFrame({"nombre": list(THINGS)}).to_csv(names, index=False)
    done = legivec(
        "init", path, "--corpus", posts, "--lang", "es", "--concepts", names, "--encoder", instant_encoder
    )
    assert done.code == 0, done.err
    study = Study(path)
    topics = make_pipeline(TfidfVectorizer(), NMF(4, random_state=0)).fit(POSTS)
    design(study, scores={"nmf": topics}, conditions="encoder,nmf,control", texts=2, people=1)

    favourites = weights(study, "encoder").idxmax(axis=1)
    judge(page, hosted(study), dict(zip(study.corpus()["text"], favourites, strict=True)))

    assert legivec("report", path).code == 0
    report = json.loads((path / "report" / "report.json").read_text(encoding="utf-8"))
    first = {row["condition"]: row["rate"] for row in report["readability"] if row["top"] == 1}
    assert list(first) == ["encoder", "nmf", "control:encoder", "control:nmf"]
    assert (first["encoder"], first["nmf"], first["control:nmf"]) == (1, 0, 0)
    assert report["primary_top"] == 2, "four concepts have no top five that could differ from a control's"
    assert (report["sample"]["workers"], report["sample"]["texts"]) == (1, 2)
