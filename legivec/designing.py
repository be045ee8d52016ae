"""`design` and `weights`: any method's matrix in, and any method's matrix out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from os import PathLike
from pathlib import Path

import pandas as pd
from numpy.random import default_rng

from analysis.power.advice import Question, options
from analysis.power.pilot import named_words
from analysis.statistics.tallies import Tallies
from embeddings.arguments import validate_count, validate_texts
from embeddings.dictionary.concepts import study_concepts
from embeddings.dictionary.of_study import find_dictionary, study_tokenizer
from embeddings.methods import open_method
from embeddings.methods.output import weights_frame
from embeddings.methods.scoring import method_f_score
from embeddings.methods.supplied import supplied_methods
from embeddings.training import require_finished_training
from study.design.context import DesignContext, RoundRequest
from study.design.designers import design_round
from study.design.dimensions.topic_tables import read_topic_files
from study.design.lineup import Lineup, split_names
from study.design.sampling import shuffled_texts
from study.design.summary import describe_round
from study.design.wordlists import MAX_CONDITIONS, distinct_share
from study.design.workload import RoundShape, Workload
from study.errors import UserError, choice
from study.folder import Study, StudyOrPath
from study.folder.training_facts import read_training_facts
from study.io.terminal import Progress, no_progress
from study.methods.conditions import CONTROL, SHUFFLED, Condition, default_contrasts
from study.records import Design, Layout, RoundFacts
from study.settings.sections import DesignSettings
from study.tasks import TASKS, TaskName
from study.tasks.relatedness import RELATEDNESS


@dataclass(frozen=True)
class Round:
    """A frozen round. Printing it gives what `legivec design` prints."""

    number: int
    conditions: tuple[Condition, ...]
    facts: RoundFacts | None
    summary: str

    def __repr__(self) -> str:
        return self.summary


def design(
    study: StudyOrPath,
    *,
    scores: Mapping[str, object] | None = None,
    lists: str | PathLike[str] | None = None,
    topics: Mapping[str, str | PathLike[str]] | None = None,
    conditions: str | Sequence[str] = (),
    texts: int | None = None,
    judges: int | None = None,
    people: int | None = None,
    layout: str = Layout.LIST,
    task: str = RELATEDNESS.name,
    same_texts: bool = False,
    model_texts: int | None = None,
    compare: str | Sequence[str | Sequence[str]] = (),
    pilot: bool = False,
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Round:
    """Sample texts and freeze the items that judges will see, as `legivec design` does.

    Args:
        study: A study, or the path of its folder.
        scores: Your own methods, by name. Each is a DataFrame with a column or index `text_id` and a named
            column per dimension, a fitted scikit-learn transformer of texts, or the path of a file.
        lists: The path of a file of word lists.
        topics: For `task="intrusion"`, your own topic models by name, each the path of a table of its words.
        conditions: The names to compare. The default is your own methods and their controls or, without
            any, the seeded models, `lookup`, their shuffled lists and `control`.
        texts: How many texts to sample, by default as `legivec power` advises. For intrusion and fit,
            how many dimensions of each method.
        judges: How many judges answer each item.
        people: The number of people to fit the design to.
        layout: "list" for one list a screen, or "pooled" for all of a text's words on one.
        task: What the judges are asked, as in `--task`.
        same_texts: Whether to take the latest round's texts instead of unused ones.
        model_texts: How many texts a model is to judge. People judge a random part of them, `texts`.
        compare: The planned tests, as "a,b" or as several such pairs. The default is each method against
            its own controls and against every other method.
        pilot: Whether the round stands apart from the main result, and never pools with another.
        encoding: That of the files, if it is not found rightly.
        progress: Called with the name of a step and the share of it that is done.

    Returns:
        The round, with its `number`, its `conditions` (each with an `f_score`, or None) and the
        diagnostics in `facts`.

    Example:
        >>> from sklearn.feature_extraction.text import TfidfVectorizer
        >>> study = legivec.Study("my-study")
        >>> tfidf = TfidfVectorizer(stop_words="english").fit(study.corpus().query("split != 'test'")["text"])
        >>> frozen = legivec.design(study, scores={"tfidf": tfidf}, conditions="lookup,shuffled", texts=20)
        >>> [condition.name for condition in frozen.conditions]
        ['tfidf', 'lookup', 'shuffled:tfidf', 'shuffled:lookup']
    """
    study = Study.of(study)
    if scores is not None and not isinstance(scores, Mapping):
        raise UserError('scores needs a name for each method, as in scores={"nmf": table}.')
    if topics is not None and not (
        isinstance(topics, Mapping) and all(isinstance(path, str | PathLike) for path in topics.values())
    ):
        raise UserError('topics needs a name and a file for each method, as in topics={"lda": "topics.csv"}.')
    counts = {"texts": texts, "judges": judges, "people": people, "model_texts": model_texts}
    for name, count in counts.items():
        if count is not None:
            validate_count(name, count)
    request = RoundRequest(
        task=TASKS[choice(TaskName, "task", task)],
        texts=texts,
        judges=judges,
        people=people,
        layout=choice(Layout, "layout", layout),
        conditions=split_names(conditions) if isinstance(conditions, str) else list(conditions),
        supplied=supplied_methods(study, scores or {}, Path(lists) if lists is not None else None, encoding),
        topics=read_topic_files(topics or {}, study.language, encoding),
        same_texts=same_texts,
        model_texts=model_texts,
        compare=compared_groups(compare),
        pilot=pilot,
    )
    frozen = design_round(design_context(study, request, progress))
    return Round(frozen.design.id, frozen.design.conditions, frozen.design.facts, describe_round(frozen))


def weights(
    study: StudyOrPath, condition: str = "seeded-dbow", texts: Iterable[str] | None = None
) -> pd.DataFrame:
    """A method's matrix: the one that its lists and its F-score come from.

    Args:
        study: A study, or the path of its folder.
        condition: A name as in a design, such as "seeded-dbow:blended", "lookup" or one from `scores`.
        texts: Other texts than the corpus's. A pandas column lends the result its index.

    Returns:
        A row per text, indexed by `text_id` for the corpus, and a column per feature word. The columns
        are sparse if the method's matrix is. A text with no known word has a row of zeros.

    Example:
        >>> legivec.weights("my-study", "lookup", ["My battery died"]).idxmax(axis=1).tolist()
        ['battery']
    """
    study = Study.of(study)
    method = open_method(study, condition)
    if texts is None:
        corpus = study.corpus()
        return weights_frame(method.corpus_weights(corpus), pd.Index(corpus["text_id"]), method.feature_words)
    written = list(validate_texts(texts))
    index = texts.index if isinstance(texts, pd.Series) else pd.RangeIndex(len(written))
    return weights_frame(method.weights(written), index, method.feature_words)


def compared_groups(compare: str | Sequence[str | Sequence[str]]) -> list[list[str]]:
    """From "a,b", ["a,b", "a,c"], [("a", "b")] or ("a", "b")."""
    given = [compare] if isinstance(compare, str) else compare
    groups = [split_names(group) if isinstance(group, str) else list(group) for group in given]
    return [[name for (name,) in groups]] if {len(group) for group in groups} == {1} else groups


def design_context(study: Study, request: RoundRequest, progress: Progress = no_progress) -> DesignContext:
    """Wires `study.design` to the methods and the power analysis, which it may not import."""

    @cache
    def advise(shape: RoundShape) -> tuple[int, Workload]:
        question = Question(shape=shape, settings=study.settings.design, model_texts=request.model_texts or 0)
        plan = options(question)[0]
        return plan.texts, plan.load

    return DesignContext(
        study,
        request,
        open_method=partial(open_method, study),
        advise=advise,
        f_score=partial(method_f_score, study, progress=progress),
        tokenizer=cache(lambda: study_tokenizer(study, find_dictionary(study))),
        require_finished_training=partial(require_finished_training, study, progress),
        definitions={one.name: one.definition for one in study_concepts(study) if one.definition},
    )


def planned_round(
    request: RoundRequest, study: Study | None, designs: Sequence[Design], pilot: pd.DataFrame | None
) -> tuple[RoundShape, RoundRequest, str]:
    """The round that `power` plans for, the request that designs it, and where its conditions come from."""
    latest = next((design for design in reversed(designs) if design.task is request.task), None)
    has_controls, names = not request.task.dimension_sample, list(request.conditions)
    count = int(names.pop()) if len(names) == 1 and names[0].isdecimal() else None
    if study and has_controls and count is None and (names or (not latest and read_training_facts(study))):
        lineup = Lineup(design_context(study, request))
        return lineup.surveyed_shape(shuffled_texts(study.corpus(), None, default_rng(0))), request, ""
    share, basis, planned = 1.0, "", None
    if latest and not request.conditions:
        known, planned, basis = list(latest.conditions), latest.contrasts, f", as in round {latest.id}"
        share, names = latest.facts.distinct_share if latest.facts else 1, [one.name for one in known]
    elif pilot is not None and not request.conditions:
        tallies, basis = Tallies(pilot), ", as in the pilot"
        known, planned = list(map(Condition.named, tallies.conditions)), tuple(tallies.planned)
        share = distinct_share(named_words(pilot).drop_duplicates(["text_id", "condition", "word"]))
    else:
        known = _unopened_conditions(names, count, has_controls)
    if all(condition.is_control for condition in known) or len(known) < 2:
        raise UserError("There is no difference to find without a method and a second condition.")
    if planned and not request.compare and set(planned) != set(default_contrasts(known)):
        request = replace(request, compare=planned)
    shape = request.shape(known, study.settings.design if study else DesignSettings())
    return replace(shape, distinct_share=share), replace(request, conditions=names), basis


def _unopened_conditions(names: list[str], count: int | None, has_controls: bool) -> list[Condition]:
    """As far as their names tell, or else `count` of them, with all controls as one."""
    if not 2 <= (count := 2 + 2 * has_controls if count is None else count) <= MAX_CONDITIONS:
        raise UserError(f"--conditions is from 2 to {MAX_CONDITIONS}, or the conditions' names.")
    methods = [f"method-{n + 1}" for n in range(count - has_controls)]
    names = names or ([*methods, SHUFFLED, CONTROL] if has_controls else methods)
    known = [Condition.named(name) for name in names if name != SHUFFLED]
    shuffled = [f"{SHUFFLED}:{one.name}" for one in known if not one.is_control and SHUFFLED in names]
    return [*known, *map(Condition.named, shuffled)]
