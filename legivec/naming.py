"""`legivec.name`: wiring a method's dimensions to their names, and to a language model."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pandas as pd

from annotate.model_judges.judge import JudgeOptions
from annotate.model_judges.prompt import InvalidReply, name_in, name_schema, naming_messages
from embeddings.methods import open_method
from embeddings.methods.named import BY_WORDS, Evidence, names_path, read_names, write_names
from embeddings.methods.supplied import supplied_methods
from study.errors import UserError
from study.folder import Study, StudyOrPath
from study.io.array_cache import cache_key
from study.io.files import write_text
from study.io.terminal import Progress, no_progress
from study.methods.conditions import NAMED, ConditionName

_PARALLEL, _ATTEMPTS = 4, 3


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
    options, path = JudgeOptions(model, url), names_path(study, method)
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
    from annotate.model_judges.chat_server import ChatServer, Declined, NoReply, Refused

    problems: list[str] = []

    def ask(evidence: Evidence) -> str:
        messages = naming_messages(study.language, *evidence)
        cached = study.cache_path / "names" / cache_key([options.model, options.url, messages])
        for _attempt in range(_ATTEMPTS if evidence.texts and not cached.exists() else 0):
            try:
                write_text(cached, name_in(reply := server.reply(messages, name_schema())))
                break
            except InvalidReply as invalid:
                messages += invalid.correction(reply)
                problems.append(f"the reply was invalid: {invalid}")
            except (Declined, Refused) as refusal:
                problems.append(str(refusal))
                break
        return cached.read_text(encoding="utf-8") if cached.exists() else ""

    names = []
    with closing(ChatServer(options)) as server, ThreadPoolExecutor(_PARALLEL) as pool:
        try:
            for one in pool.map(ask, dimensions):
                names.append(one)
                progress("Naming", len(names) / len(dimensions))
        except NoReply as failure:
            raise UserError(
                f"{options.url} gave no reply ({failure}). Check that the server runs, and run this again."
            ) from None
    if problems and not any(names):
        raise UserError(f"{options.public_model_name} gave no name ({problems[-1]}). Try another --model.")
    return names
