"""Having a model judge answer a round, in as many runs as it takes."""

from collections import Counter
from contextlib import AbstractContextManager, closing
from itertools import islice
from typing import Any

from filelock import FileLock, Timeout

from annotate.model_judges import JudgeKind, JudgeOptions, Screen, judge_class
from study.errors import UserError, choice, listed, plural
from study.folder import Study, StudyOrPath
from study.io.array_cache import cache_key
from study.io.terminal import Progress, no_progress, plain, say
from study.records import Design, ItemKind
from study.store.designs import all_designs, current_design, load_items
from study.store.model_judges import JudgeRecord, add_model_answers, judge_records, model_ticks

_MAX_NAME = 200
_HOPELESS = 50  # screens without one valid answer, after which a run stops spending


def judge(
    study: StudyOrPath,
    model: str,
    *,
    url: str = "",
    kind: str = JudgeKind.LANGUAGE_MODEL,
    round: int | None = None,
    screens: int | None = None,
    dry_run: bool = False,
    retry: bool = False,
    name: str = "",
    progress: Progress = no_progress,
    **options: Any,
) -> "Judging":
    """Let a model answer a round, as `legivec judge` does. A second call asks only for what is missing.

    Args:
        study: A study, or its folder.
        model, url: A language model and its OpenAI-compatible server, to which the texts are sent.
        kind: "language-model", or "encoder" if `model` is a sentence encoder to run on this machine.
        round: The round's number, by default the latest.
        screens: Ask for only so many, to try a model out.
        dry_run: Print the prompt, and send nothing.
        retry: Ask again for the screens that were recorded as unanswered.
        name: The judge's name as a worker, by default the model's.
        progress: Called with a step's name and the share of it that is done.
        options: `temperature`, `max_tokens`, `parallel` and `timeout`.

    >>> _ = legivec.design("my-study", conditions="lookup,control", texts=3)
    >>> legivec.judge("my-study", "some-model", url="http://localhost:11434/v1", dry_run=True)
    Read each text ...
    0 of the round's 6 screens have a model-made answer.
    """
    study = Study.of(study)
    latest = current_design(study.database)
    designs = {None: latest} | {design.id: design for design in all_designs(study.database)}
    if round not in designs:
        raise UserError(f"There is no round {round}. The latest is round {latest.id}.")
    design, asked = designs[round], JudgeOptions(model, url, **options)
    for option, value in {"screens": screens, "parallel": asked.parallel, "timeout": asked.timeout}.items():
        if value is not None and value <= 0:
            raise UserError(f"`{option}` must be above 0, and it is {value}.")
    name = name.strip() or asked.public_model_name
    if not (model.strip() and len(name) <= _MAX_NAME and name.isprintable()):
        raise UserError(f"The model's name is empty, or is not up to {_MAX_NAME} printable characters.")
    with _only_run(study, design, name):
        judging = Judging(study, design, choice(JudgeKind, "kind", kind), asked, name)
        missing = judging.missing(retry, screens)
        say(f"Round {design.id}: {plural(len(missing), 'screen')} to ask {judging.record.worker}.")
        if missing and (cost := judging.judge.describe_cost(missing)):
            say(cost)
        if dry_run:
            print(plain(judging.record.prompt))
        elif missing:
            try:
                judging.answer(missing, progress)
            except (UserError, KeyboardInterrupt):
                say(judging.tally())
                raise
    return judging


def _only_run(study: Study, design: Design, name: str) -> AbstractContextManager[object]:
    lock = FileLock(study.cache_path / f"judge-{cache_key([design.id, name])}.lock")
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"Another run is asking {name} about round {design.id}, and two would pay for every screen "
            "twice. Wait for it to end."
        ) from None


class Judging:
    """One judge on one round. Checks and practice are for people, so only task items are answered."""

    def __init__(
        self, study: Study, design: Design, kind: JudgeKind, options: JudgeOptions, name: str
    ) -> None:
        self._database, self.judge = study.database, judge_class(kind)(study, design, options)
        self.record = JudgeRecord(
            design.id, name, str(kind), options.public_model_name, self.judge.prompt, self.judge.settings
        )
        items = [item for item in load_items(study.database, design.id) if item.kind is ItemKind.TASK]
        self.screens = {item.id: Screen(item.text, item.words) for item in items}
        self.ticks = model_ticks(study.database, self.record)
        self.problems: Counter[str] = Counter()  # why this run got no answer
        self._left = 0  # screens that this run asked for and got no complete reply to
        self.known = self.answered  # before this run
        if self.known:
            self._check_same_judge()

    def __repr__(self) -> str:
        lines = [self.tally()]
        if unanswered := len(self.ticks) - self.answered:
            lines.append(f"{unanswered:,} are recorded as unanswered. --retry asks for them again.")
        if self._left:
            lines.append(f"{self._left:,} got no complete reply and stay missing. Run this again for them.")
        lines += [f"  {count:,}: {problem}" for problem, count in self.problems.most_common(3)]
        return "\n".join(filter(None, [*lines, self.judge.describe_caveat()]))

    def tally(self) -> str:
        return f"{self.answered:,} of the round's {len(self.screens):,} screens have a model-made answer."

    @property
    def answered(self) -> int:
        return sum(map(bool, self.ticks.values()))

    def missing(self, retry: bool, most: int | None) -> dict[str, Screen]:
        """In the order of their random ids, so that the first few are a fair sample."""
        # A judge without one valid answer was set up wrongly, and gets a fresh start.
        retry = retry or not self.answered
        done = {key for key, ticks in self.ticks.items() if ticks or not retry}
        return dict(islice(((key, one) for key, one in self.screens.items() if key not in done), most))

    def answer(self, screens: dict[str, Screen], progress: Progress) -> None:
        """Every answer is on disk as soon as it has come."""
        with closing(self.judge.answer(screens, progress)) as lots:
            for answers in lots:
                if ticks := {one.key: one.value for one in answers if one.value is not None}:
                    add_model_answers(self._database, self.record, self.judge.observations(), ticks)
                self.ticks |= ticks
                self.problems.update(answer.problem for answer in answers if answer.problem)
                if self.problems.total() >= _HOPELESS and not any(self.ticks.values()):
                    break
        self._left = len(screens.keys() - self.ticks.keys())
        if not self.answered:
            raise UserError(
                f"{self.record.model} gave no valid answer to {self.problems.total():,} screens. "
                f"Most often, {self.problems.most_common(1)[0][0]}."
            )

    def _check_same_judge(self) -> None:
        now = self.record
        for before in judge_records(self._database):
            if (before.design_id, before.name) != (now.design_id, now.name):
                continue
            changed = [
                part for part in ("kind", "model", "prompt") if getattr(before, part) != getattr(now, part)
            ]
            changed += [name for name, value in now.settings.items() if before.settings.get(name) != value]
            if changed:
                raise UserError(
                    f"{now.worker} began round {now.design_id} with another {listed(changed)}, and one "
                    "judge's answers must not mix them. Go back to it, or add a judge with --name NAME."
                )
