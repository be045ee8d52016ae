"""Posts as their readers saw them, and as judges do."""

import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from study.corpus.cleaning import as_displayed, masked
from study.folder.upgrading import upgrade


@pytest.mark.parametrize(
    ("stored", "displayed"),
    [
        ("Salt &amp; vinegar &lt;3 &#128512;", "Salt & vinegar <3 😀"),
        ("Slow start.<br /><br />Fine <i>end</i>", "Slow start.\n\nFine end"),
        (
            '<p><a href="https://a.example/@kim" class="mention">@<span>kim</span></a> hi</p><p>Bye</p>',
            "@kim hi\n\nBye",
        ),
        ("<p>Write &lt;b&gt;this&lt;/b&gt; &amp;amp; that</p>", "Write <b>this</b> &amp; that"),
        (r"can\u2019t stop\u002c ever \ud83d\ude00", "can’t stop, ever 😀"),
    ],
)
def test_markup_is_decoded_once(stored, displayed):
    assert as_displayed(stored) == displayed


@pytest.mark.parametrize(
    "text",
    ["<script>alert(1)</script>", "a<b and c>d", "<sigh> R&D", "?a=1&copy=2 &notice", r"C:\users \u0000"],
)
def test_what_only_looks_like_markup_stays(text):
    assert as_displayed(text) == text


@given(st.lists(st.sampled_from(["<b>", "</b>", "&", "amp;", "&lt;", '"', "a", "<br>"])).map("".join))
def test_whatever_a_site_escaped_comes_back(written):
    assert as_displayed(f"<p>{html.escape(written)}</p>") == written


@pytest.mark.parametrize(
    "handle",
    ["@kim_9", "＠ｋｉｍ", "@kim.bsky.social", "@kim-lee.example.org", "@kim@social.example", "@kim.lee",
     "@josé", "@50cent", "u/kim-lee", "/u/kim", "<@80351110224678912>"],
)  # fmt: skip
def test_handles_are_masked_in_every_form(handle):
    assert masked(f"Thanks {handle}. Bye") == "Thanks @user. Bye"
    assert masked(f"今日は{handle}さんと") == "今日は@userさんと"


@pytest.mark.parametrize(
    "text",
    [
        "パン@250円",
        "集合＠９時半",
        "see you @5pm",
        "@10:30 or @7.45am",
        "2@3.50 each",
        "@ noon",
        "w/u/me",
        "@$4",
    ],
)
def test_prices_and_times_are_not_handles(text):
    assert masked(text) == text


def test_handles_are_masked_inside_links_and_after_rt():
    assert masked("RT@kim: see instagram.com/kim, @lee.Then go") == "RT@user: see [link], @user.Then go"


def test_a_corpus_of_format_1_is_decoded_once_however_often_it_is_saved(make_study):
    study = make_study(rows=1)
    study.corpus_path.write_text(json.dumps(["1", "A &amp; B &amp;lt;", "", "train", ""]) + "\n")
    upgrade(study)
    for _ in range(2):
        assert study.corpus()["text"].tolist() == ["A & B &lt;"]
        study.write_corpus(study.corpus())


@pytest.mark.parametrize(
    ("private", "mask"),
    [
        *(
            (link, "[link]")
            for link in ["kim.example.com", "example.co.uk/a/b", "kim.example.at", "t.me/kim"]
        ),
        *((link, "[link]") for link in ["Example.org", "kim.bsky.social", "example.it/kim", "Kim.COM"]),
        *((link, "[link]") for link in ["janedoe.de", "janedoe.it", "soup.ch", "vuelo24.es"]),
        *(
            (phone, "[phone]")
            for phone in ["+44 7700 900456", "(202) 555-0143", "1-202-555-0143", "2025550143"]
        ),
        *(
            (phone, "[phone]")
            for phone in ["090-1234-5678", "０３−１２３４−５６７８", "06 12 34 56 78", "202.555.0143"]
        ),
        *((address, "[email]") for address in ["josé@example.com", "kim@müller.de", "kim.lee＠example.jp"]),
        ("TEL03-1234-5678", "TEL[phone]"),
        ("202-555-0143x12", "[phone]x12"),
        ("8-912-345-67-89", "[phone]"),
        ("612 345 678", "[phone]"),
    ],
)
def test_links_without_a_scheme_and_phone_numbers_are_masked(private, mask):
    assert masked(f"Try {private}, 24 hours") == f"Try {mask}, 24 hours"
    assert masked(f"連絡は{private}まで") == f"連絡は{mask}まで"


def test_an_ending_that_is_a_word_makes_a_link_only_after_a_name():
    assert masked("janedoe.it was late.it was") == "[link] was late.it was"


@pytest.mark.parametrize(
    "text",
    ["went home.it was late", "9 a.m.so early", "node.js", "wait...co", "01-02-2024 10:30", "2024-01-02 1030",
     "$2500000000", "1,250,000,000", "2019 2020 2021", "3.14159265358", "0.123456789", "5000000000 people",
     "1 000 000 000", "700 000 000", "by 10.am", "thanks.xx", "not good.my verdict"],
)  # fmt: skip
def test_other_dots_and_numbers_are_not_masked(text):
    assert masked(text) == text


def test_a_handle_in_cyrillic_is_masked():
    assert masked("@иван, привет") == "@user, привет"
