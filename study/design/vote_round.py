"""A round of votes, on texts that have neither a label nor a vote that counts."""

import numpy as np
import pandas as pd

from study.design.context import DesignContext, Draft
from study.design.items import shown_texts, vote_items
from study.design.sampling import EarlierTexts, among, shuffled_texts
from study.design.workload import workload
from study.errors import UserError, plural
from study.records import Source
from study.wording import worker_translator

VOTES_PER_TEXT = 5
TEXTS_TO_VOTE_ON = 1_000


def draft_vote_round(context: DesignContext) -> Draft:
    study, request = context.study, context.request
    if request.conditions or request.supplied:
        raise UserError(
            f"--task {request.task} shows no word lists. Leave out --conditions, --lists and --scores."
        )
    corpus, earlier = study.corpus(), EarlierTexts(context)
    texts = shuffled_texts(corpus, None, np.random.default_rng(study.settings.design.seed))
    notes = []
    if request.same_texts:
        chosen = earlier.allowed(texts, corpus).head(request.texts or len(texts))
        earlier.require_texts(len(chosen), "to vote on")
    else:
        chosen = _open_texts(texts, corpus, earlier).head(request.texts or TEXTS_TO_VOTE_ON)
        request.require_texts(len(chosen), "with neither a label nor a vote")
        if again := int(among(chosen, earlier.used, corpus).sum()):
            notes.append(
                f"{plural(again, 'text')} of an earlier round came back, for lack of a vote that counts. "
                "If a platform still holds answers to them, import those and design again."
            )
    judges = request.judges or min(VOTES_PER_TEXT, request.people or VOTES_PER_TEXT)
    load = workload(len(chosen), 1, judges, study.settings.design.screens_per_worker, request.people)
    items = vote_items(shown_texts(study, chosen), request.task.choices(worker_translator(study)))
    return Draft(context.design(load), load, items, notes)


def _open_texts(texts: pd.DataFrame, corpus: pd.DataFrame, earlier: EarlierTexts) -> pd.DataFrame:
    """Texts that are out for votes and have had none come last, since their answers may be on the way."""
    ledger = earlier.ledger
    closed = {*ledger.counting_votes["text_id"], *earlier.reported}
    texts = texts[texts["label"].eq("") & ~among(texts, closed, corpus)]
    voted = set(ledger.votes.loc[ledger.votes["source"] == Source.HUMAN, "text_id"])
    awaited = among(texts, earlier.used - voted, corpus)
    return pd.concat([texts[~awaited], texts[awaited]])
