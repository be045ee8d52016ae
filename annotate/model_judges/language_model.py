"""A language model answers the screens, through a server that speaks OpenAI's chat protocol."""

import json
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain

from annotate.model_judges import Answer, Judge, JudgeOptions, Screen
from annotate.model_judges.chat_server import SEED, Busy, ChatServer, CutOff, Declined, NoReply, Refused
from annotate.model_judges.prompt import InvalidReply, Prompt, Question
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


class LanguageModelJudge(Judge):
    def __init__(self, study: Study, design: Design, options: JudgeOptions) -> None:
        self._options, wording = options, wording_for(study, design.task)
        self._prompt = Prompt(wording, design.task.one_choice, design.definitions)
        example = Screen(wording.example_text, tuple(one.word for one in wording.example_words))
        self._model = LanguageModel(options, self._prompt.question(example))
        self.prompt = self._prompt.instructions
        self.settings = {"temperature": options.temperature, "seed": SEED, "attempts": ATTEMPTS}

    def describe_cost(self, screens: Mapping[str, Screen]) -> str:
        requests = ([one.messages, one.schema] for one in map(self._prompt.question, screens.values()))
        tokens = sum(_estimate_tokens(json.dumps(request, ensure_ascii=False)) for request in requests)
        return (
            f"Their texts go to {self._options.url}: about {round(tokens, -2):,} tokens in and "
            f"{len(screens) * _REPLY_TOKENS:,} out, and more if the model reasons first or is asked again."
        )

    def describe_caveat(self) -> str:
        dropped = sorted(self._model.server.unsupported - {"max_tokens"})  # that one was only renamed
        return f"The server refuses {listed(dropped)}, so the model answered without." if dropped else ""

    def observations(self) -> Mapping[str, object]:
        return {
            "max_tokens": self._options.max_tokens,
            "model_versions": sorted(self._model.server.model_versions),
            "unsupported": sorted(self._model.server.unsupported),
        }

    def answer(self, screens: Mapping[str, Screen], progress: Progress) -> Generator[Sequence[Answer]]:
        missing = {key: self._prompt.question(screen) for key, screen in screens.items()}
        try:
            for answers in self._model.ask(missing):
                yield answers
                progress("Judging", 1 - len(missing) / len(screens))
        except NoReply as failure:
            raise UserError(
                f"{self._options.url} gave no reply for {plural(len(missing), 'screen')} ({failure}). "
                "Check that the server runs, and run this command again for what is missing. "
                "For a slow or busy server, lower --parallel or raise --timeout."
            ) from None


JUDGE = LanguageModelJudge


class LanguageModel:
    """`harmless` is a question that no filter would stop."""

    def __init__(self, options: JudgeOptions, harmless: Question) -> None:
        self._options, self._harmless, self.server = options, harmless, ChatServer(options)
        self._invalid_replies: dict[str, str] = {}  # the first with each problem

    def ask(self, missing: dict[str, Question]) -> Generator[list[Answer]]:
        """Answers as they come, each taking its question out of `missing`. Gives up with NoReply."""
        parallel, pauses = self._options.parallel, iter(_PAUSES)
        with closing(self.server):
            while missing:
                before, jobs = len(missing), deque(missing.items())
                failures: list[NoReply] = []  # since the last answer
                # One question goes ahead, to find out what the server accepts.
                lots = deque([] if self.server.has_replied else [jobs.popleft()]), jobs
                runs = (side_by_side(self._ask, lot, parallel, self._options.timeout) for lot in lots)
                for outcomes in chain.from_iterable(runs):
                    if answers := [outcome for outcome in outcomes if isinstance(outcome, Answer)]:
                        for answer in answers:
                            del missing[answer.key]
                        yield answers
                        failures, pauses = [], iter(_PAUSES)
                    failures += [outcome for outcome in outcomes if isinstance(outcome, NoReply)]
                    if len(failures) >= _FAILURES_IN_A_ROW:
                        jobs.clear()
                if len(missing) == before:
                    if not isinstance(failures[-1], Busy) or (pause := next(pauses, None)) is None:
                        raise failures[-1]
                    time.sleep(pause)
                parallel = max(1, parallel // 2)  # some got no reply, so the server may be overloaded

    def _ask(self, job: tuple[str, Question]) -> Answer | NoReply:
        try:
            return self._ask_until_valid(*job)
        except NoReply as failure:
            return failure

    def _ask_until_valid(self, key: str, question: Question) -> Answer:
        correction: list[dict[str, str]] = []
        for _attempt in range(ATTEMPTS):
            try:
                reply = self.server.reply([*question.messages, *correction], question.schema)
                return Answer(key, question.answer_in(reply))
            except InvalidReply as invalid:
                sample = self._invalid_replies.setdefault(str(invalid), reply[:80])
                problem = f"the reply was invalid: {invalid}, as in {sample!r}"
                correction = question.correction(reply, invalid)
            except Declined as declined:
                problem = str(declined)
            except CutOff as cut:
                return Answer(key, None, str(cut))
            except Refused as refusal:
                self._require_service()
                return Answer(key, None, f"the server refused it ({refusal})")
        return Answer(key, "", problem)

    def _require_service(self) -> None:
        """A server that refuses the harmless question too objects to the account, not to a text."""
        try:
            with suppress(Declined, CutOff):
                self.server.reply(self._harmless.messages, self._harmless.schema)
        except Refused as refusal:
            raise UserError(
                f"{self._options.url} refuses every request ({refusal}). "
                "Put that right, and run this command again for what is missing."
            ) from None


def _estimate_tokens(text: str) -> int:
    """About four letters of English make a token, and one character of most other scripts."""
    plain = len(text.encode("ascii", "ignore"))
    return plain // 4 + len(text) - plain
