import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

import legivec as public
from study.folder import Study
from study.store.designs import current_design, load_items
from tools.reference import DOCS, pages

ROOT = DOCS.parent


@pytest.fixture
def follow(legivec, tmp_path, monkeypatch):
    """Run a page's `sh` and `python` blocks in order. Commands that wait for people are in `text` blocks."""
    monkeypatch.chdir(tmp_path)

    def run(page):
        for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
            if language == "python":
                exec(code, {})
                continue
            for line in code.splitlines():
                command, _, target = line.partition(" > ")
                program, *arguments = shlex.split(command, comments=True)
                done = legivec(*arguments)
                assert (program, done.code) == ("legivec", 0), done.err
                assert "Next: " in done.err
                if target:
                    Path(target).write_text(done.out, encoding="utf-8")

    return run


def test_the_tutorial_reaches_a_report(follow, monkeypatch):
    """Briefly and on the sample's first posts, since test_whole_study.py trains on all of them."""
    monkeypatch.setattr("embeddings.evaluation.classifier.FOLDS", 2)
    sample = Path("legivec/samples/en.csv")
    sample.parent.mkdir(parents=True)
    pd.read_csv(ROOT / sample).head(200).to_csv(sample, index=False)
    reading, rest = (DOCS / "tutorial.md").read_text(encoding="utf-8").split("\n## 2. ")
    follow(reading)
    settings = Path("my-study/study.toml")
    settings.write_text(settings.read_text("utf-8").replace("# epochs =", "epochs = 2"), "utf-8")
    follow(rest)
    assert "seeded-dbow" in Path("my-study/report/report.html").read_text(encoding="utf-8")


def other_tools_output(corpus):
    """Small files in the layouts of BERTopic, KeyBERT and MALLET, and codes in place of an autoencoder's."""
    tfidf = TfidfVectorizer(stop_words="english", min_df=2)
    counts, words = tfidf.fit_transform(corpus["text"]), tfidf.get_feature_names_out()
    np.save("codes.npy", TruncatedSVD(48, random_state=0).fit_transform(counts).clip(0))
    keywords = [
        [[words[i], round(row[i], 4)] for i in (-row).argsort()[:10] if row[i]] for row in counts.toarray()
    ]
    Path("keywords.json").write_text(json.dumps(keywords), encoding="utf-8")
    topics = np.arange(len(corpus)) % 9 - 1
    topic_words = [[*words[10 * topic + 10 :][:8], "", ""] for topic in topics]
    info = {"Document": corpus["text"], "Topic": topics, "Representation": topic_words}
    pd.DataFrame(info).to_csv("document_info.csv")
    shares = pd.DataFrame(np.random.default_rng(0).dirichlet([0.3] * 12, len(corpus)))
    shares.insert(0, "name", corpus["text_id"])
    shares.to_csv("doc-topics.txt", sep="\t", header=False)
    return set(words)


@pytest.mark.parametrize(
    ("heading", "name", "has_f"),
    [
        ("NMF or LDA", "nmf", True),
        ("BERTopic", "bertopic", False),
        ("KeyBERT", "keybert", False),
        ("gensim and MALLET", "named:mallet", True),
        ("Sparse codes", "named:codes", True),
    ],
)
def test_a_recipe_becomes_a_design_of_plain_words(follow, make_study, heading, name, has_f):
    study = Study(shutil.move(make_study().path, "my-study"))
    words = other_tools_output(study.corpus())
    opening, *recipes = (DOCS / "recipes.md").read_text(encoding="utf-8").split("\n## ")
    follow(opening + "\n" + next(recipe for recipe in recipes if recipe.startswith(heading)))
    method, *others = current_design(study.database).conditions
    assert (method.name, method.f_score is not None) == (name, has_f)
    assert (name,) in [other.serves for other in others]
    items = [item for item in load_items(study.database) if item.condition == name]
    assert len(items) == 30
    assert all(word[0].isalpha() for item in items for word in item.words)
    if not name.startswith("named"):
        assert {word for item in items for label in item.words for word in label.split(", ")} <= words


@pytest.mark.parametrize(
    "stamp", ["03/02/24, 09:15 - ", "2/3/24, 9:15\u202fAM - ", "\u200e[03.02.24, 09:15:00] "]
)
def test_the_recipe_for_a_chat_log_leaves_the_messages(follow, stamp):
    entries = ["Kim joined", "Kim: Tea at 9:30\nand toast", "+1 555 010 0199: Yes: gladly"]
    Path("chat.txt").write_text("".join(f"{stamp}{entry}\n" for entry in entries), encoding="utf-8")
    follow((DOCS / "corpus.md").read_text(encoding="utf-8"))
    texts = public.init("chat", "chat.csv", "en").corpus()["text"]
    assert texts.tolist() == ["Tea at 9:30\nand toast", "Yes: gladly"]


def test_the_design_page_runs(follow, trained):
    trained.path.rename("my-study")
    follow((DOCS / "design.md").read_text(encoding="utf-8"))
    assert current_design(Study("my-study").database).contrasts


@pytest.mark.parametrize("name", pages())
def test_every_setting_and_option_is_documented(name):
    page = pages()[name]
    assert not re.search(r"\|\s+\|$", page, re.MULTILINE), "a setting or an option has no description"
    assert (DOCS / name).read_text(encoding="utf-8") == page, "run `make reference`"


def test_every_public_name_exists_and_is_documented():
    tutorial = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    assert all(getattr(public, name) and f"`{name}" in tutorial for name in public.__all__)


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *DOCS.glob("*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
                assert anchor in slugs, f"{page.name}: {target}#{anchor}"
