import re
import shlex
import shutil
from pathlib import Path

import pytest

import legivec as public
from study.folder import Study
from study.store.designs import load_items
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


def test_the_tutorial_reaches_a_report(follow):
    shutil.copytree(ROOT / "legivec" / "samples", "legivec/samples")
    follow((DOCS / "tutorial.md").read_text(encoding="utf-8"))
    assert "seeded-dbow" in Path("my-study/report/report.html").read_text(encoding="utf-8")


def test_the_topic_model_example_becomes_a_design(follow, trained):
    trained.path.rename("my-study")
    follow((DOCS / "design.md").read_text(encoding="utf-8").partition("## Any method")[2])
    items = [item for item in load_items(Study("my-study").database) if item.condition]
    assert {(item.condition, len(item.words)) for item in items} == {
        ("nmf", 8),
        ("seeded-dbow", 8),
        ("control", 8),
    }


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
