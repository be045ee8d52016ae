"""A language model answers the screens, through a server that speaks OpenAI's chat protocol."""

import json
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain
from typing import NamedTuple

from annotate.model_judges.chat_server import SEED, Busy, ChatServer, CutOff, Declined, NoReply, Refused
from annotate.model_judges.judge import Answer, Judge, JudgeOptions, Screen
from annotate.model_judges.prompt import InvalidReply, Prompt
from annotate.model_judges.side_by_side import side_by_side
from study.errors import UserError, listed, plural
from study.folder import Study
from study.io.terminal import Progress
from study.records import Design
from study.wording import wording_for

ATTEMPTS = 3
_FAILURES_IN_A_ROW = 8  # after so many, the server is taken to be away
_PAUSES = (3, 10)  # seconds, before trying again on a busy server that has answered nothing
_REPLY_TOKENS = 20


class _Postponed(NamedTuple):
    cause: NoReply


class LanguageModelJudge(Judge):
    def __init__(self, study: Study, design: Design, options: JudgeOptions) -> None:
        self._options, self._server = options, ChatServer(options)
        wording = wording_for(study, design.task)
        self._prompt = Prompt(wording, design.task.one_choice, design.definitions)
        self._example = Screen(wording.example_text, tuple(one.word for one in wording.example_words))
        self._invalid_replies: dict[str, str] = {}  # the first with each problem
        self.prompt = self._prompt.instructions
        self.settings = {"temperature": options.temperature, "seed": SEED, "attempts": ATTEMPTS}

    def describe_cost(self, screens: Mapping[str, Screen]) -> str:
        requests = ([self._prompt.messages(one), self._prompt.schema(one)] for one in screens.values())
        tokens = sum(_estimate_tokens(json.dumps(request, ensure_ascii=False)) for request in requests)
        return (
            f"Their texts go to {self._options.url}: about {round(tokens, -2):,} tokens in and "
            f"{len(screens) * _REPLY_TOKENS:,} out, and more if the model reasons first or is asked again."
        )

    def describe_caveat(self) -> str:
        dropped = sorted(self._server.unsupported - {"max_tokens"})  # that one was only renamed
        return f"The server refuses {listed(dropped)}, so the model answered without." if dropped else ""

    def observations(self) -> Mapping[str, object]:
        return {
            "max_tokens": self._options.max_tokens,
            "model_versions": sorted(self._server.model_versions),
            "unsupported": sorted(self._server.unsupported),
        }

    def answer(self, screens: Mapping[str, Screen], progress: Progress) -> Generator[Sequence[Answer]]:
        missing, parallel, pauses = dict(screens), self._options.parallel, iter(_PAUSES)
        with closing(self._server):
            while missing:
                before, jobs = len(missing), deque(missing.items())
                failures: list[NoReply] = []  # since the last answer
                # One screen goes ahead, to find out what the server accepts.
                first = deque([] if self._server.has_replied else [jobs.popleft()])
                runs = (
                    side_by_side(self._ask, lot, parallel, self._options.timeout) for lot in (first, jobs)
                )
                for outcomes in chain.from_iterable(runs):
                    if answers := [outcome for outcome in outcomes if isinstance(outcome, Answer)]:
                        yield answers
                        failures, pauses = [], iter(_PAUSES)
                    for answer in answers:
                        del missing[answer.key]
                    progress("Judging", 1 - len(missing) / len(screens))
                    failures += [outcome.cause for outcome in outcomes if isinstance(outcome, _Postponed)]
                    if len(failures) >= _FAILURES_IN_A_ROW:
                        jobs.clear()
                if len(missing) == before:
                    self._wait_or_give_up(failures[-1], next(pauses, None), before)
                parallel = max(1, parallel // 2)  # some got no reply, so the server may be overloaded

    def _wait_or_give_up(self, failure: NoReply, pause: float | None, missing: int) -> None:
        if pause is None or not isinstance(failure, Busy):
            raise UserError(
                f"{self._options.url} gave no reply for {plural(missing, 'screen')} ({failure}). "
                "Check that the server runs, and run this command again for what is missing. "
                "For a slow or busy server, lower --parallel or raise --timeout."
            )
        time.sleep(pause)

    def _ask(self, job: tuple[str, Screen]) -> Answer | _Postponed:
        try:
            return self._ask_until_valid(*job)
        except NoReply as failure:
            return _Postponed(failure)

    def _ask_until_valid(self, key: str, screen: Screen) -> Answer:
        messages, schema = self._prompt.messages(screen), self._prompt.schema(screen)
        correction: list[dict[str, str]] = []
        for _attempt in range(ATTEMPTS):
            try:
                reply = self._server.reply([*messages, *correction], schema)
                return Answer(key, self._prompt.ticks(reply, screen))
            except InvalidReply as invalid:
                sample = self._invalid_replies.setdefault(str(invalid), reply[:80])
                problem = f"the reply was invalid: {invalid}, as in {sample!r}"
                correction = invalid.correction(reply, self._prompt.reply_format)
            except Declined as declined:
                problem = str(declined)
            except CutOff as cut:
                return Answer(key, None, str(cut))
            except Refused as refusal:
                self._require_service()
                return Answer(key, None, f"the server refused it ({refusal})")
        return Answer(key, "", problem)

    def _require_service(self) -> None:
        """A server that refuses the instructions' own example too objects to the account, not to a text."""
        try:
            with suppress(Declined, CutOff):
                self._server.reply(self._prompt.messages(self._example), self._prompt.schema(self._example))
        except Refused as refusal:
            raise UserError(
                f"{self._options.url} refuses every request ({refusal}). "
                "Put that right, and run this command again for what is missing."
            ) from None


JUDGE = LanguageModelJudge


def _estimate_tokens(text: str) -> int:
    """About four letters of English make a token, and one character of most other scripts."""
    plain = len(text.encode("ascii", "ignore"))
    return plain // 4 + len(text) - plain
