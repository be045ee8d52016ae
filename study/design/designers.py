"""Designing a round and freezing it. Each task has a designer, which drafts its items."""

import re
from dataclasses import replace

from study.design.context import DesignContext, Draft
from study.design.dimensions.fit_round import draft_fit_round
from study.design.dimensions.intrusion_round import draft_intrusion_round
from study.design.items import with_known_answers
from study.design.list_round import draft_list_round
from study.design.vote_round import draft_vote_round
from study.errors import UserError
from study.folder import Study
from study.io.terminal import command_line
from study.store.designs import freeze, replaceable_round
from study.text.folding import match_key

# A bare number, or what a library calls an unnamed column.
_NUMBER = re.compile(
    r"(?:topic|dim|dimension|component|feature|latent|nmf|lda|pca|truncatedsvd|latentdirichletallocation"
    r"|minibatchnmf|kmeans|cluster|factor|neuron|sae|pc|トピック)?[\W_]*\d+"
)
# Any other task gets word lists or, if it judges no method, plain texts.
DESIGNERS = {"intrusion": draft_intrusion_round, "fit": draft_fit_round}


def design_round(context: DesignContext) -> Draft:
    """The round as it was stored, with its number."""
    study, request = context.study, context.request
    if request.task.judges_methods:
        context.require_finished_training()
    usual = draft_list_round if request.task.judges_methods else draft_vote_round
    draft = with_known_answers(study, DESIGNERS.get(request.task.name, usual)(context))
    judged = {condition.name for condition in draft.design.conditions}
    supplied = [method for method in request.supplied if method.condition.name in judged]
    # Kept first, so that no interruption leaves a round whose matrix cannot be opened.
    for method in supplied:
        method.keep(study)
    # Where no feature words are shown, a definition would single out a word spelt like one.
    definitions = {}
    if request.task.shows_feature_words:
        _require_names(study, draft)
        known = {match_key(word): meaning.strip() for word, meaning in context.definitions.items()}
        shown = sorted({word for item in draft.items for word in item.words})
        definitions = {word: meaning for word in shown if (meaning := known.get(match_key(word)))}
    replaced = replaceable_round(study.database)
    design = freeze(study.database, replace(draft.design, definitions=definitions), draft.items)
    notes = [note for method in supplied for note in method.notes]
    notes += [*(note for table in request.topics for note in table.notes), *draft.notes]
    if study.settings.serve.instructions:
        notes.append(f"Workers will read your [serve] instructions: check that they explain {request.task}.")
    if design.id == replaced:
        notes.append(f"It replaces the earlier round {replaced}, which nobody had started.")
    elif design.id > 1:
        notes.append("Earlier rounds and their judgments are kept.")
    return replace(draft, design=design, notes=notes)


def _require_names(study: Study, draft: Draft) -> None:
    shown: dict[str, set[str]] = {one.name: set() for one in draft.design.conditions if not one.is_control}
    for entry in (entry for item in draft.items for entry in item.listed if entry.condition in shown):
        shown[entry.condition].add(entry.word)
    for name, words in shown.items():
        if 2 * sum(bool(_NUMBER.fullmatch(match_key(word))) for word in words) > len(words):
            command = command_line("name", study.path, "--condition", name)
            raise UserError(
                f"The dimensions of {name} are only numbered ({' | '.join(sorted(words)[:3])}), and nobody "
                f"can relate a number to a text. Name a matrix with `{command}`, and then pass "
                f"--conditions named:{name}. --task intrusion needs no names."
            )
