from collections import Counter

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from exports.sending import in_one_list, pack
from study.design.items import ShownText, new_item_id, task_items
from study.records import Design, Item, ItemKind, Layout
from study.tasks.relatedness import RELATEDNESS


def packed(conditions_by_text, screens, checks=0, pool=0):
    rows = [(f"t{n}", name, 1, "word") for n, names in enumerate(conditions_by_text) for name in names]
    texts = {text_id: ShownText(text_id, "+-"[int(text_id[1:]) % 2]) for text_id, *_ in rows}
    items = task_items(
        pd.DataFrame(rows, columns=["text_id", "condition", "rank", "word"]), texts, Layout.LIST
    )
    known = [
        Item(new_item_id(), kind, f"{kind}{n}", "text", ("word",), "", expected="1")
        for kind in (ItemKind.CHECK, ItemKind.PRACTICE)
        for n in range(pool)
    ]
    design = Design(RELATEDNESS, Layout.LIST, 3, screens, checks, False, ())
    return items, pack(design, items + known)


@given(st.lists(st.sets(st.sampled_from("abcd"), min_size=1), min_size=1, max_size=40), st.integers(1, 20))
def test_each_item_is_in_one_batch_and_no_batch_has_a_text_twice(conditions_by_text, screens):
    items, batches = packed(conditions_by_text, screens, checks=2, pool=3)
    dealt = [item for batch in batches for item in in_one_list(batch)]
    assert Counter(item for item in dealt if item.kind is not ItemKind.CHECK) == Counter(items)
    for batch in batches:
        assert max(Counter(item.text_id for item in in_one_list(batch)).values()) == 1
        for run in batch:
            assert len({item.id for item in run if item.kind is ItemKind.CHECK}) == 2
            assert len(run) <= screens + 2


@given(st.integers(1, 70), st.integers(1, 5), st.integers(1, 30))
def test_conditions_are_balanced_in_every_run_and_every_batch(texts, conditions, screens):
    names = "abcde"[:conditions]
    for batch in packed([names] * texts, screens)[1]:
        for items in [*batch, in_one_list(batch)]:
            counts = [sum(item.condition == name for item in items) for name in names]
            assert max(counts) - min(counts) <= 1


def test_a_rows_place_says_nothing_of_condition_or_check():
    seen = Counter()
    for _ in range(100):
        [run] = packed(["abc"] * 3, 3, checks=1, pool=1)[1][0]
        seen.update(enumerate(item.condition for item in run))
    assert len(seen) == 4 * 4
