"""Checks and practice, for every task, in every bundled language."""

from itertools import islice, product
from random import Random

import pytest

from study.tasks import TASKS
from study.tasks.relatedness import RELATEDNESS
from study.tasks.task import INSTRUCTED, ignores_instruction, meets, passes, right_answer
from study.text.folding import match_key
from study.text.language import Language
from study.wording import WorkerTranslator

VOCABULARIES = {
    "concepts": [f"concept {number}" for number in range(264)],
    "sentences": [f"The writer complains about delay number {number}, at length." for number in range(9)],
    "two words": ["price", "Music"],
    "the passages' own words": ["animal", "pets and animals", "puppy", "a", "動物", "猫", "ropa", "FOOD"],
}
every_task = pytest.mark.parametrize("task", TASKS.values(), ids=str)
every_language = pytest.mark.parametrize("language", ["en", "ja", "es"])


def checks(task, language="en", vocabulary="concepts", size=10, count=20):
    _ = WorkerTranslator(Language(language), {})
    return list(islice(task.checks(_, VOCABULARIES[vocabulary], size, Random(1)), count))


@every_task
@every_language
@pytest.mark.parametrize("vocabulary", VOCABULARIES)
def test_a_check_names_one_word_and_passes_the_right_answer(task, language, vocabulary):
    made = checks(task, language, vocabulary)
    for check in made:
        assert len(set(map(match_key, check.words))) == len(check.expected) >= 5
        [named] = [word for word, mark in zip(check.words, check.expected, strict=True) if mark == INSTRUCTED]
        assert named in check.text
        assert task.accepts(right := right_answer(check.expected))
        assert passes(check.expected, right)
        assert not any(passes(check.expected, tick * len(check.words)) for tick in ("0", "1", ""))
    assert made[0].key != made[1].key


@every_language
@pytest.mark.parametrize("vocabulary", VOCABULARIES)
def test_literal_ticks_fail_without_giving_grounds_for_rejection(language, vocabulary):
    for check in checks(RELATEDNESS, language, vocabulary):
        literal = "".join("01"[match_key(word) in match_key(check.text)] for word in check.words)
        assert passes(check.expected, literal) is False
        assert not ignores_instruction(check.expected, literal)


@every_task
@pytest.mark.parametrize("size", [1, 7, 10])
def test_a_guesser_passes_two_checks_under_one_time_in_twenty(task, size):
    [check] = checks(task, size=size, count=1)
    answers = [ticks for ticks in map("".join, product("01", repeat=len(check.words))) if task.accepts(ticks)]
    assert (sum(meets(check.expected, ticks) for ticks in answers) / len(answers)) ** 2 < 0.05


def test_checks_of_stored_rounds_keep_their_meaning():
    assert passes("1-0000", "111100")
    assert not passes("1-0000", "101110")
    assert not passes("1-0000", "010000")
    assert passes("1-0000", "") is None
    assert not ignores_instruction("1-0000", "000000")


def test_only_an_answer_without_the_named_word_ignores_the_instruction():
    assert ignores_instruction("1!0000", "100000")
    assert not ignores_instruction("1!0000", "")


@every_language
def test_the_default_practice_teaches_association_and_none_of_these(language):
    association, nothing, *_rest = RELATEDNESS.practice(WorkerTranslator(Language(language), {}), Random(1))
    assert association.expected.count("1") == 2
    assert not any(match_key(word) in match_key(association.text) for word in association.words)
    assert meets(nothing.expected, "000000")
    assert not meets(nothing.expected, "000001")
