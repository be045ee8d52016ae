"""Designing a round and freezing it. A task's subject decides which designer drafts it."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from study.design.context import DesignContext, Draft
from study.design.dimensions.intrusion_round import draft_intrusion_round
from study.design.known_answers import with_known_answers
from study.design.list_round import draft_list_round
from study.design.vote_round import draft_vote_round
from study.errors import UserError
from study.records import Design
from study.store.designs import freeze, replaceable_round
from study.tasks.task import Subject
from study.text.folding import match_key

DESIGNERS: dict[Subject, Callable[[DesignContext], Draft]] = {
    Subject.WORD_LISTS: draft_list_round,
    Subject.TEXTS: draft_vote_round,
    Subject.DIMENSIONS: draft_intrusion_round,
}


def design_round(context: DesignContext) -> Draft:
    """The round as it was stored, with its number."""
    study, request = context.study, context.request
    if request.topics and request.task.subject is not Subject.DIMENSIONS:
        raise UserError(f"--task {request.task} takes no --topics. Pass --task intrusion.")
    if request.task.judges_methods:
        context.require_finished_training()
    draft = with_known_answers(study, DESIGNERS[request.task.subject](context))
    judged = {condition.name for condition in draft.design.conditions}
    supplied = [method for method in request.supplied if method.condition.name in judged]
    # Kept first, so that no interruption leaves a round whose matrix cannot be opened.
    for method in supplied:
        method.keep(study)
    replaced = replaceable_round(study.database)
    design = freeze(study.database, _with_definitions(draft, context.definitions), draft.items)
    notes = [note for method in supplied for note in method.notes] + list(draft.notes)
    if design.id == replaced:
        notes.append(f"It replaces the earlier round {replaced}, which nobody had started.")
    elif design.id > 1:
        notes.append("Earlier rounds and their judgments are kept.")
    return replace(draft, design=design, notes=notes)


def _with_definitions(draft: Draft, definitions: Mapping[str, str]) -> Design:
    """Only word lists show feature words. Elsewhere a definition would single out a word spelt like one."""
    if draft.design.task.subject is not Subject.WORD_LISTS:
        return draft.design
    known = {match_key(word): meaning.strip() for word, meaning in definitions.items()}
    shown = sorted({word for item in draft.items for word in item.words})
    frozen = {word: meaning for word in shown if (meaning := known.get(match_key(word)))}
    return replace(draft.design, definitions=frozen)
