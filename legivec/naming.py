"""`legivec.name`: wiring a method's dimensions to their names, and to a language model."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from annotate.model_judges import JudgeOptions
from annotate.model_judges.prompt import name_question
from embeddings.methods import open_method
from embeddings.methods.named import BY_WORDS, Evidence, names_path, read_names, write_names
from embeddings.methods.supplied import supplied_methods
from study.errors import UserError
from study.folder import Study, StudyOrPath
from study.io.array_cache import cache_key
from study.io.files import write_text
from study.io.terminal import Progress, no_progress
from study.methods.conditions import NAMED, ConditionName

_PARALLEL = 4


def name(
    study: StudyOrPath,
    condition: str,
    *,
    scores: object = None,
    model: str = "",
    url: str = "",
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Name a method's dimensions from the training texts. The result is the condition `named:CONDITION`.

    Args:
        study: A study, or its folder.
        condition: One of the study's methods, or the name to give to `scores`.
        scores: Your own matrix: a file's path, a DataFrame or a fitted transformer.
        model, url: A language model and its server. By default, a name is three typical words.
        encoding: That of the file `scores`, if it is not detected.
        progress: Called with a step's name and the share of it that is done.

    Returns:
        The table of names, which you can edit in the file `attrs["path"]`. An existing one is kept.

    >>> names = legivec.name("my-study", "random-dbow")
    >>> len(names), names["proposed_by"].iloc[0]
    (264, 'typical words')
    """
    study = Study.of(study)
    if bool(model) != bool(url):
        raise UserError("A language model needs both --model and --url. Leave out both for typical words.")
    if (parsed := ConditionName.parse(condition)).base == NAMED:
        raise UserError(f"{condition} is the result of naming. Pass --condition {parsed.variant or 'NAME'}.")
    supplied = supplied_methods(study, {} if scores is None else {condition: scores}, encoding=encoding)
    method = supplied[0] if supplied else open_method(study, condition)
    options, path = JudgeOptions(model, url, parallel=_PARALLEL), names_path(study, method)
    namer, is_new = options.public_model_name if model else BY_WORDS, not path.exists()
    if is_new:
        write_names(study, method, namer, partial(_ask_model, study, options, progress) if model else None)
    table = read_names(study, method)
    if (earlier := max(table["proposed_by"])) != namer:
        raise UserError(f"{path} has names from {earlier}. Move it away to get names from {namer}.")
    if supplied:
        method.keep(study)
    table.attrs |= {"path": path, "is_new": is_new, "notes": method.notes if supplied else ()}
    return table


def _ask_model(
    study: Study, options: JudgeOptions, progress: Progress, dimensions: Sequence[Evidence]
) -> list[str]:
    """Empty where the model gives no name. Names are cached, so an interrupted run is not paid for twice."""
    from annotate.model_judges.chat_server import NoReply
    from annotate.model_judges.language_model import LanguageModel

    folder, problem = study.cache_path / "names", ""
    questions = [name_question(study.language, *evidence) for evidence in dimensions]
    files = [folder / cache_key([options.model, options.url, one.messages]) for one in questions]
    asked = zip(files, questions, dimensions, strict=True)
    missing = {file.name: question for file, question, one in asked if one.texts and not file.exists()}
    try:
        for answers in LanguageModel(options, name_question("en", ["rain"], ["Rain all day"])).ask(missing):
            for answer in answers:
                problem = answer.problem or problem
                if answer.value:
                    write_text(folder / answer.key, answer.value)
            progress("Naming", 1 - len(missing) / len(dimensions))
    except NoReply as failure:
        raise UserError(
            f"{options.url} gave no reply ({failure}). Check that the server runs, and run this again."
        ) from None
    names = [file.read_text(encoding="utf-8") if file.exists() else "" for file in files]
    if problem and not any(names):
        raise UserError(f"{options.public_model_name} gave no name ({problem}). Try another --model.")
    return names
