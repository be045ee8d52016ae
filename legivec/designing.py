"""`design` and `weights`: any method's matrix in, and any method's matrix out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from os import PathLike
from pathlib import Path

import pandas as pd

from analysis.power.advice import JUDGES, Question, options
from analysis.statistics.clustering import MIN_WORKERS
from embeddings.arguments import validate_count, validate_texts
from embeddings.dictionary.concepts import study_concepts
from embeddings.dictionary.of_study import find_dictionary, study_tokenizer
from embeddings.methods import open_method
from embeddings.methods.output import weights_frame
from embeddings.methods.scoring import method_f_score
from embeddings.methods.supplied import supplied_methods
from embeddings.training import require_finished_training
from study.design.context import Advice, DesignContext, Draft, Request
from study.design.designers import design_round
from study.design.dimensions.topic_tables import read_topic_files
from study.design.lineup import split_names
from study.design.summary import describe_round
from study.errors import UserError
from study.folder import Study
from study.io.terminal import Progress, no_progress
from study.methods.conditions import Condition
from study.records import Layout, RoundFacts
from study.tasks import TASKS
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
    study: Study | str | PathLike[str],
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
) -> Round:
    """Sample texts and freeze the items that judges will see, as `legivec design` does.

    Args:
        study: A study, or the path of its folder.
        scores: Your own methods, by name. Each is a DataFrame with a column or index `text_id` and a named
            column per dimension, a fitted scikit-learn transformer of texts, or the path of a file.
        lists: The path of a file of word lists.
        topics: For `task="intrusion"`, your own topic models by name, each the path of a table of its words.
        conditions: The names to compare. The default is your own methods and their controls or, without
            any, the seeded models, `lookup` and `control`.
        texts: How many texts to sample, by default as `legivec power` advises. For intrusion, how many
            dimensions of each method.
        judges: How many judges answer each item.
        people: The number of people to fit the design to.
        layout: "list" for one list a screen, or "pooled" for all of a text's words on one.
        task: What the judges are asked, as in `--task`.
        same_texts: Whether to take the latest round's texts instead of unused ones.
        model_texts: How many texts a model is to judge. People judge a random part of them, `texts`.

    Returns:
        The round, with its `number`, its `conditions` (each with an `f_score`, or None) and the
        diagnostics in `facts`.

    Example:
        >>> from sklearn.feature_extraction.text import TfidfVectorizer
        >>> study = legivec.Study("my-study")
        >>> tfidf = TfidfVectorizer(stop_words="english").fit(study.corpus().query("split != 'test'")["text"])
        >>> frozen = legivec.design(study, scores={"tfidf": tfidf}, conditions="lookup,control", texts=20)
        >>> [condition.name for condition in frozen.conditions]
        ['tfidf', 'lookup', 'control:tfidf', 'control:lookup']
    """
    study = _opened(study)
    if scores is not None and not isinstance(scores, Mapping):
        raise UserError('scores needs a name for each method, as in scores={"nmf": table}.')
    if topics is not None and not (
        isinstance(topics, Mapping) and all(isinstance(path, str | PathLike) for path in topics.values())
    ):
        raise UserError('topics needs a name and a file for each method, as in topics={"lda": "topics.csv"}.')
    for name, value, choices in (("layout", layout, list(Layout)), ("task", task, list(TASKS))):
        if value not in choices:
            raise UserError(f"There is no {name} {value}. Choose one of: {', '.join(choices)}.")
    for name, count in (
        ("texts", texts),
        ("judges", judges),
        ("people", people),
        ("model_texts", model_texts),
    ):
        if count is not None:
            validate_count(name, count)
    request = Request(
        task=TASKS[task],
        texts=texts,
        judges=judges,
        people=people,
        layout=Layout(layout),
        conditions=split_names(conditions) if isinstance(conditions, str) else list(conditions),
        supplied=supplied_methods(study, scores or {}, Path(lists) if lists is not None else None),
        topics=read_topic_files(topics or {}, study.language),
        same_texts=same_texts,
        model_texts=model_texts,
    )
    frozen = freeze_round(study, request)
    return Round(frozen.design.id, frozen.design.conditions, frozen.design.facts, describe_round(frozen))


def weights(
    study: Study | str | PathLike[str], condition: str = "seeded-dbow", texts: Iterable[str] | None = None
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
    study = _opened(study)
    method = open_method(study, condition)
    if texts is None:
        corpus = study.corpus()
        return weights_frame(method.corpus_weights(corpus), pd.Index(corpus["text_id"]), method.feature_words)
    written = list(validate_texts(texts))
    index = texts.index if isinstance(texts, pd.Series) else pd.RangeIndex(len(written))
    return weights_frame(method.weights(written), index, method.feature_words)


def _opened(study: Study | str | PathLike[str]) -> Study:
    return Study.of(study)


def freeze_round(study: Study, request: Request, progress: Progress = no_progress) -> Draft:
    @cache
    def advise(conditions: int) -> Advice:
        question = Question(
            conditions=max(2, conditions),
            layout=request.layout,
            settings=study.settings.design,
            model_texts=request.model_texts or 0,
        )
        plan = options(question)[0]
        return Advice(plan.texts, plan.load, JUDGES[0], MIN_WORKERS)

    context = DesignContext(
        study,
        request,
        open_method=partial(open_method, study),
        advise=advise,
        f_score=partial(method_f_score, study, progress=progress),
        tokenizer=cache(lambda: study_tokenizer(study, find_dictionary(study))),
        require_finished_training=partial(require_finished_training, study, progress),
        definitions={
            concept.name: concept.definition for concept in study_concepts(study) if concept.definition
        },
    )
    return design_round(context)
