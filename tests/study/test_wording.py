"""What workers read: the bundled catalogues, and a study's wording.csv."""

import csv

import pytest
from babel.messages.extract import extract_from_dir

from study.errors import UserError
from study.folder import Study
from study.text.language import Language
from study.wording import worker_translator
from study.wording.messages import PLACEHOLDER, bundled_messages
from templates import ROOT

SOURCES = ("study/tasks", "exports", "annotate/judge", "templates/judge", "templates/exports")
BUNDLED = sorted({path.parent.name for path in ROOT.glob("locales/*/workers*.po")})


def reworded(study, text, encoding="utf-8"):
    (study.path / "wording.csv").write_text(text, encoding=encoding)
    return worker_translator(Study(study.path))


@pytest.mark.parametrize("language", BUNDLED)
def test_a_catalogue_has_exactly_the_messages_that_workers_read(language):
    kinds = [("**.py", "python"), *((f"**.{ending}", "jinja2") for ending in ("html", "txt", "xml"))]
    used = {found[2] for source in SOURCES for found in extract_from_dir(ROOT.parent / source, kinds)}
    catalogue = bundled_messages(Language(language))
    assert set(catalogue) == used
    for english, translated in catalogue.items():
        assert translated
        assert set(PLACEHOLDER.findall(english)) == set(PLACEHOLDER.findall(translated))


def test_a_language_without_a_catalogue_is_served_in_english(make_study):
    _ = worker_translator(make_study(language="ar", rows=5))
    assert (_("None of these"), _.language) == ("None of these", "en")
    assert _.direction_of("RT @user مرحبا") == "rtl"
    assert _.direction_of("The puppy chased the kitten.") == "ltr"


def test_spanish_is_marked_as_model_translated_until_the_owner_corrects_it(make_study, legivec):
    study = make_study(language="es", rows=5)
    legivec("wording", study.path)
    assert worker_translator(Study(study.path)).model_translated
    _ = reworded(study, "english,shown\nSkip,Saltar\n")
    assert (_("Skip"), _("Next"), _.model_translated) == ("Saltar", "Siguiente", False)


def test_the_command_lists_every_message_and_keeps_the_owners(make_study, legivec):
    study = make_study(language="de", rows=5)
    reworded(study, "English ;Shown\nSkip;=Überspringen\n", "cp1252")
    for _again in range(2):
        legivec("wording", study.path)
    with (study.path / "wording.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = dict(csv.reader(file))
    assert rows.keys() == {"english", *bundled_messages(Language.JA)}
    assert (rows["Skip"], rows["Next"]) == ("'=Überspringen", "")
    assert worker_translator(Study(study.path))("Skip") == "=Überspringen"


def test_straightened_quotes_and_a_percent_sign_do_no_harm(make_study):
    _ = reworded(
        make_study(rows=5), "english\tshown\nAttention check: choose '%(word)s'.\t100% {x} %s: %(word)s\n"
    )
    assert _("Attention check: choose “%(word)s”.", word="%(word)s\\1") == "100% {x} %s: %(word)s\\1"


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ("Skipp,Weiter", "line 2: workers are never shown “Skipp”"),
        ("Text %(step)s of %(steps)s,Text %(step)s", r"must hold %\(step\)s and %\(steps\)s"),
        ("Skip,Weiter %(n)s", r"must hold no"),
        ("Skip,a\nSkip,b", "line 3: “Skip” has another wording"),
        ("positive,gut\nnegative,Gut", "“positive” and “negative” would both read"),
    ],
)
def test_a_mistake_is_named_with_its_line(make_study, rows, complaint):
    with pytest.raises(UserError, match=complaint):
        reworded(make_study(rows=5), f"english,shown\n{rows}\n")
