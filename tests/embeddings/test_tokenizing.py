import pickle
from functools import cache

import ipadic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embeddings.dictionary import bundled_dictionary
from embeddings.languages.tokenizer import Tokenizer, entry_form
from study.errors import UserError
from study.settings.sections import TextSettings
from study.text.language import Language

ENGLISH = Tokenizer(Language.EN, core_words={"ice_cream", "new_york", "new_york_times", "youtube", "good"})
JAPANESE = Tokenizer(Language.JA, core_words={"スマホ", "携帯電話", "腹が立つ", "はい", "良い", "行く"})


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("@amy LOVED it https://t.co/x1 #fun!", "loved it fun !"),
        ("fish &amp; chips &lt;3", "fish & chips <3"),
        ("\u3000ＬＥＤ\0s", "leds"),
        ("Don’t take Bob's $3.50 at 5:30pm :)", "don't take bob 's $ 3.50 at 5:30pm :)"),
        ("great👍🏽👍❤️🤦‍♂️🇯🇵", "great 👍 👍 ❤ 🤦 🇯🇵"),
        ("Ice creams in New York, times two", "ice_creams in new_york times two"),
        ("the New-York Times", "the new_york_times"),
        ("ice, cream", "ice cream"),
        ("#HappyBirthday #YouTube #iPhone", "happy birthday youtube iphone"),
        ("@amy www.example.com ...", ""),
    ],
)
def test_english(text, tokens):
    assert ENGLISH.tokens(text) == tokens.split()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("\u3000ｽﾏﾎのＬＥＤ\0が良かった。", "スマホ の led が 良かっ た"),
        ("@taro_1携帯電話https://t.co/xを見る", "携帯電話 を 見る"),
        ("腹が立った😀😀", "腹が立っ た 😀 😀"),
        ("猫はいない", "猫 は い ない"),
    ],
)
def test_japanese(text, tokens):
    assert JAPANESE.tokens(text) == tokens.split()


def lemmas(text, language):
    tokenizer = bundled_tokenizer(language)
    return " ".join(map(tokenizer.lemma, tokenizer.tokens(text)))


@cache
def bundled_tokenizer(language):
    return Tokenizer(language, core_words=bundled_dictionary(Language(language)).words)


@pytest.mark.parametrize(
    ("language", "written", "plain"),
    [
        ("en", "fixing mixed preferred growing boxed", "fix mix prefer grow box"),
        ("en", "Pepsi™ Java℠", "Pepsi Java"),
        ("en", "It won`t, it won´t, it won\\u2019t\\u002c ok", "It won't, it won't, it won't, ok"),
        (
            "en",
            "#GoodNightNYC #NBAFinals #summerrain #Tokyo2020",
            "good night NYC NBA finals summer rain Tokyo 2020",
        ),
        ("en", "#therapist #notredame #iPhone", "therapist notredame iphone"),
        ("en", "yay ^_^ T_T (see f(x))", "yay 😊 😢 see f x"),
        ("ja", "ケ〜キとコ－ラ、ドラマ～映画", "ケーキとコーラ、ドラマ映画"),
        ("ja", "おいしーーい、楽し～い", "おいしい、楽しい"),
        ("ja", "(;_;)ヽ(≧▽≦)ノ(´・ω・`)m(_ _)m(^^;)(ﾟДﾟ)(月・火)", "😢😊😞🙇😅😲 月 火"),
        ("ja", "まじで草。草生えた", "まじで笑。笑 た"),
        ("ja", "ゲームイベントスケジュール", "ゲーム イベント スケジュール"),
    ],
)
def test_a_playful_or_damaged_spelling_reads_as_the_plain_one(language, written, plain):
    assert lemmas(written, language) == lemmas(plain, language)


def test_grass_and_verbs_that_mecab_lacks():
    assert lemmas("草を刈る", "ja").startswith("草")
    assert [lemmas(text, "ja").split()[0] for text in ("癒やされた", "バズった")] == ["癒やす", "バズる"]


@pytest.mark.parametrize(
    ("language", "text", "negated"),
    [
        ("en", "I didn't really enjoy it", ["not_enjoy"]),
        ("en", "never recommended, not at all easy", ["not_recommend", "not_easy"]),
        ("en", "No, good idea. No pizza but great wine", []),
        ("en", "I couldn't be happier, never been so happy", []),
        ("ja", "嬉しくなかったし、便利ではありません", ["not_嬉しい", "not_便利"]),
        ("ja", "良くない? 楽しいじゃない。嬉しくてたまらない", []),
    ],
)
def test_negation_reaches_the_word_that_it_denies(language, text, negated):
    assert [
        token for token in bundled_tokenizer(language).tokens(text) if token.startswith("not_")
    ] == negated


def test_a_dictionary_without_negations_keeps_its_tokens():
    assert ENGLISH.tokens("not very good") == ["not", "very", "good"]


def test_lemmas():
    english = {"batteries": "battery", "ice_creams": "ice_cream", "goooood": "good", "zzq": "zzq"}
    japanese = {
        "良かっ": "良い",
        "行っ": "行く",
        "腹が立っ": "腹が立つ",
        "見": "見る",
        "点": "点",
        "まし": "まし",
    }
    assert {token: ENGLISH.lemma(token) for token in english} == english
    assert {token: JAPANESE.lemma(token) for token in japanese} == japanese


@pytest.mark.parametrize(
    ("word", "language"), [("Wi-Fi", "en"), ("Ice  Cream", "en"), ("ｽﾏﾎ・ｹｰｽ", "ja"), ("❤️", "ja")]
)
def test_a_dictionary_word_becomes_one_token(word, language):
    form = entry_form(word, Language(language))
    assert Tokenizer(language, core_words={form}).tokens(word) == [form]


@pytest.mark.parametrize("tokenizer", [ENGLISH, JAPANESE])
@pytest.mark.parametrize(
    "unit", ["a", "ア", "1.", "a'", "\u0315\u0300", "#Ab", "&#9", "9", "(^", "ア~", "not "]
)
def test_the_end_of_a_long_odd_text_still_counts(tokenizer, unit):
    assert tokenizer.tokens("&#" + unit * 10_000 + " 😀")[-1] == "😀"


@given(st.text(st.characters(), max_size=60))
def test_tokens_are_never_blank_or_spaced(text):
    for tokenizer in (ENGLISH, JAPANESE):
        for token in tokenizer.tokens(text + "\udc80"):
            assert token.split() == [token]
            assert tokenizer.lemma(token)


def test_another_process_gets_the_same_tokenizer():
    tokens = JAPANESE.tokens("スマホで行った")
    assert pickle.loads(pickle.dumps(JAPANESE)).tokens("スマホで行った") == tokens


def test_another_mecab_dictionary(tmp_path):
    assert Tokenizer("ja", TextSettings(mecab_dictionary=ipadic.DICDIR)).tokens("猫が") == ["猫", "が"]
    with pytest.raises(UserError, match="mecab_dictionary"):
        Tokenizer("ja", TextSettings(mecab_dictionary=str(tmp_path))).tokens("猫が")
