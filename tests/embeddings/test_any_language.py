import pickle

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embeddings.dictionary import EXTRA_WORDS
from embeddings.languages.tokenizer import Tokenizer, entry_form
from embeddings.readouts.reader import open_reader
from embeddings.vectorizer import FeatureWordVectorizer
from study.errors import UserError
from study.settings.sections import TextSettings
from study.text.language import Language


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        (" EN-us", "en"),
        ("jpn", "ja"),
        ("pt_BR", "pt"),
        ("zh-CN", "zh"),
        ("zh-Hans", "zh"),
        ("zh-TW", "zh-Hant"),
        ("sr-latn-RS", "sr-Latn"),
        ("es-419", "es"),
        ("de-CH-1996", "de"),
        ("iw", "he"),
        ("qaa", "qaa"),
        ("und", "und"),
    ],
)
def test_a_code_has_one_spelling(typed, code):
    assert Language(typed) == code and Language(typed) is pickle.loads(pickle.dumps(Language(code)))


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("German", "use de"), ("jp", "For Japanese, use ja"), ("", "such as en"), ("../en", "such as en")],
)
def test_what_is_no_code_is_refused_with_the_likely_one(typed, advice):
    with pytest.raises(UserError, match=advice):
        Language(typed)


def test_direction_and_encodings_follow_the_script():
    assert [code for code in ("ar", "he", "fa", "es", "und") if Language(code).right_to_left] == [
        "ar",
        "he",
        "fa",
    ]
    assert [Language(code).legacy_encodings for code in ("ru", "pl", "es", "hi")] == [
        ("cp1251",),
        ("cp1250",),
        ("cp1252",),
        (),
    ]


@pytest.mark.parametrize(
    ("code", "text", "tokens"),
    [
        ("es", "@ana ¡Qué CAFÉ con leche! :) https://t.co/x #lunes", "qué café_con_leche ! :) lunes"),
        ("fr", "L’école, presqu'île.Voilà 3,5€😀😀", "l école presqu'île voilà 3,5 € 😀 😀"),
        ("zh", "我今天在北京大学吃火锅，非常好吃！", "我 今天 在 北京大学 吃 火锅 非常 好吃 !"),
        ("th", "ฉันทำงานทุกวัน", "ฉัน ทำงาน ทุก วัน"),
        ("hi", "मुझे हिन्दी पसंद है।", "मुझे हिन्दी पसंद है"),
        ("ar", "أحب القهوة، كثيرا", "أحب القهوة كثيرا"),
        ("tr", "İstanbul güzel", "istanbul güzel"),
        ("und", "Toki pona li pona", "toki pona li pona"),
    ],
)
def test_words(code, text, tokens):
    entries = {entry_form(entry, Language(code)) for entry in ("Café con leche", "北京大学")}
    assert Tokenizer(code, core_words=entries).tokens(text) == tokens.split()


def test_lemmas_and_function_words():
    german, unknown = Tokenizer("de"), Tokenizer("qaa")
    assert [german.lemma("häuser"), unknown.lemma("x_")] == ["haus", "x_"]
    assert Tokenizer("fil").lemma("kumain") == "kain"  # which simplemma has as tl
    assert list(filter(german.is_content_word, german.tokens("Der Hund und die 2 Katzen!"))) == [
        "hund",
        "katzen",
    ]
    assert unknown.is_content_word("die") and Tokenizer("es").is_content_word("trabajo")


@pytest.mark.parametrize("code", ["ja", "zh", "en"])
def test_pretokenised_text_keeps_its_words(code):
    words = {entry_form(word, Language(code)) for word in ("携帯電話", "Wi-Fi")}
    tokenizer = Tokenizer(code, TextSettings(pretokenised=True), words)
    assert tokenizer.tokens("携帯 電話 が良かった 。 Wi-Fi @amy") == ["携帯", "電話", "が良かった", "wi-fi"]
    assert tokenizer.lemma("wi-fi") in words


@given(st.sampled_from(["es", "zh", "qaa"]), st.text(st.characters(), max_size=60))
def test_tokens_are_never_blank_or_spaced(code, text):
    tokenizer = Tokenizer(code)
    for token in tokenizer.tokens(text + "\udc80"):
        assert token.split() == [token] and tokenizer.lemma(token)


def test_train_says_what_it_needs_and_works_once_it_has_it(legivec, tmp_path):
    posts = [
        "Hoy comimos unas manzanas muy ricas en la casa",
        "Anoche escuchamos las canciones de mi hermano",
    ]
    texts = [f"{post} {number}" for number in range(20) for post in posts]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "posts.csv", index=False)
    study = tmp_path / "study"
    made = legivec("init", study, "--corpus", tmp_path / "posts.csv", "--lang", "es-MX")
    assert made.code == 0 and "No dictionary is bundled for Spanish" in made.err
    refused = legivec("train", study)
    assert refused.code == 2 and "--concepts" in refused.err and "--dictionary" in refused.err

    (study / EXTRA_WORDS).write_text("manzana comida\ncanción música\n", encoding="utf-8")
    assert legivec("train", study).code == 0
    explained = open_reader(study).explain(["Dos manzanas", "¡Qué canciones!"], top=1)
    assert [explanation.words[0].word for explanation in explained] == ["comida", "música"]
    with pytest.raises(UserError, match="No dictionary is bundled for Spanish"):
        FeatureWordVectorizer("es").fit(texts)


@pytest.mark.parametrize(
    ("code", "entry", "written"),
    [
        ("tr", "ılık", "ILIK #ILIK"),
        ("tr", "ILIK", "ılık"),
        ("tr", "internet", "Internet İNTERNET"),
        ("de", "Ware", "die Waren"),
        ("de", "Straße", "STRASSE"),
        ("el", "καφές", "ΚΑΦΕΣ"),
        ("be", "ёлка", "елка"),
        ("hi", "ज़मीन", "जमीन ज़मीन"),
        ("hi", "जमीन", "ज़मीन"),
        ("th", "อร่อย", "อร่อยๆ"),
        ("th", "อร่อยๆ", "อร่อย"),
        ("ar", "أكل", "اكل أَكَلَ"),
    ],
)
def test_a_word_finds_its_entry_however_it_is_spelt(code, entry, written):
    tokenizer = Tokenizer(code, core_words={form := entry_form(entry, Language(code))})
    words = filter(tokenizer.is_content_word, tokenizer.tokens(written))
    assert set(map(tokenizer.lemma, words)) == {form}


def test_a_word_is_not_taken_for_another_that_it_resembles():
    german = Tokenizer("de", core_words={"ware"})
    tokens = german.tokens("Wir waren gut, die Zeit schlecht")
    assert [german.lemma(token) for token in tokens if german.is_content_word(token)] == [
        "gut",
        "zeit",
        "schlecht",
    ]
    assert Tokenizer("es", core_words={"año"}).lemma("ano") == "ano"


def test_a_function_word_is_not_cut_down_to_another_word():
    tokenizer = Tokenizer("en", core_words={"ha", "bee", "hi", "doe", "wa"})
    assert [tokenizer.lemma(word) for word in ("has", "being", "does", "was")] == ["have", "be", "do", "be"]
