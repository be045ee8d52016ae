"""Choosing texts × judges. A formula searches the designs, and `forecast` then rates them by simulation."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from scipy.special import stdtr, stdtrit

from analysis.statistics.clustering import LEVEL
from analysis.statistics.contrasts import ALPHA
from study.design.workload import MIN_ASSISTED_TEXTS, MIN_JUDGES, RoundShape, Workload, shared_workload
from study.errors import UserError
from study.records import Layout
from study.settings.sections import DesignSettings
from study.tasks.task import DimensionSample

TEXTS = range(10, 20_001, 10)
JUDGES = (MIN_JUDGES, 3, 5, 10)
PAPER_TEXTS = PAPER_JUDGES = 30
# The formula leaves out the test's floor on the variance, which costs a little power and width.
_POWER_MARGIN, _WIDTH_MARGIN, _FORESIGHT_MARGIN = 0.1, 0.95, 0.75


@dataclass(frozen=True)
class Variation:
    """Variances of the share of a list's top words that one worker ticks.

    The defaults are those of the calibration's simulated ticks at rates near a half, where they vary most.
    """

    worker: float = 0.0144
    text: float = 0.0069
    worker_by_condition: float = 0.00116
    text_by_condition: float = 0.02
    worker_by_text: float = 0.0016
    rest: float = 0.0344


@dataclass(frozen=True)
class Question:
    """A difference to find in a round's closest planned contrasts, and what judging costs."""

    effect: float = 0.05
    power: float = 0.8
    shape: RoundShape = field(default_factory=RoundShape)
    hourly_pay: float = 12.0
    settings: DesignSettings = field(default_factory=DesignSettings)
    variation: Variation = field(default_factory=Variation)
    pace: float = 1.0  # a pilot's time per screen, relative to the planning figure
    # Set where dimensions are judged in place of texts: how many a method has. Each has its own.
    dimensions: int | None = None
    screens_per_item: int = 1  # a dimension may take several
    model_texts: int = 0  # judged by a model, people's among them, for the model-assisted estimate
    model_foresight: float = 0.5  # the share of the variance between lists that its answers explain

    def about_dimensions(self, dimensions: int, sample: DimensionSample) -> "Question":
        """The same question for a task that samples dimensions, which a plan's `texts` then count."""
        return replace(
            self,
            effect=0.1,  # dimensions are few, and differ so much that five points can seldom be found
            shape=RoundShape(methods=2, controls=0, close_contrasts=1),
            dimensions=dimensions,
            screens_per_item=sample.screens,
            settings=self.settings.model_copy(update={"words": sample.words}),
            variation=Variation(
                sample.worker_variance, 0, 0, sample.dimension_variance, 0, sample.other_variance
            ),
        )

    @property
    def alpha(self) -> float:
        """Holm's level for a close contrast: the family's, shared with the close ones that are missed."""
        return ALPHA / (1 + (self.shape.close_contrasts - 1) * (1 - self.power))

    @property
    def unit(self) -> str:
        return "dimensions" if self.dimensions else "texts"

    @property
    def sizes(self) -> Sequence[int]:
        """The numbers of texts that a plan may have."""
        return range(2, self.dimensions + 1) if self.dimensions else TEXTS

    @property
    def words_per_screen(self) -> float:
        return self.settings.words * self.shape.lists_per_screen


@dataclass(frozen=True)
class SizePlan:
    question: Question
    texts: int
    judges: int

    @property
    def items_per_text(self) -> int:
        return self.question.shape.items_per_text(self.texts)

    @property
    def control_texts(self) -> int:
        """On how many texts each control is judged."""
        shape = self.question.shape
        return self.texts * shape.controls_per_text(self.texts) // max(1, shape.controls)

    @cached_property
    def load(self) -> Workload:
        question = self.question
        # A pooled screen is longer, so a worker gets fewer of them.
        most = math.ceil(question.settings.screens_per_worker / question.shape.lists_per_screen)
        return shared_workload(self.texts * question.screens_per_item, self.items_per_text, self.judges, most)

    @property
    def word_judgments(self) -> int:
        screens = self.texts * self.question.screens_per_item * self.items_per_text * self.judges
        return round(screens * self.question.words_per_screen)

    @property
    def minutes(self) -> float:
        question = self.question
        extra = question.settings.checks_per_worker + question.settings.practice_items
        return self.load.people * self.load.minutes_each(question.words_per_screen, extra, question.pace)

    @property
    def cost(self) -> float:
        return self.minutes / 60 * self.question.hourly_pay

    @property
    def model_only_share(self) -> float:
        """Of the model's texts; 0 where there is no model-assisted estimate."""
        assisted = MIN_ASSISTED_TEXTS <= self.texts < self.question.model_texts
        return 1 - self.texts / self.question.model_texts if assisted else 0

    @property
    def rough_half_width(self) -> float:
        se, df = self._rough_error
        return se * float(stdtrit(df, (1 + LEVEL) / 2))

    @property
    def rough_power(self) -> float:
        se, df = self._rough_error
        return float(stdtr(df, self.question.effect / se - stdtrit(df, 1 - self.question.alpha / 2)))

    @property
    def lift_half_width(self) -> float | None:
        """In a plan for tests between methods, whose pilot says little about a control's other words."""
        if self.question.shape.against_controls or not self.control_texts:
            return None
        shape = replace(self.question.shape, against_controls=True)
        question = replace(self.question, shape=shape, variation=Variation())
        return SizePlan(question, self.texts, self.judges).rough_half_width

    @property
    def _rough_error(self) -> tuple[float, int]:
        """The standard error of a method's rate less another condition's, and its degrees of freedom."""
        parts, shape = self.question.variation, self.question.shape
        shared = self.control_texts if shape.against_controls else self.texts
        noise = parts.rest + (parts.worker_by_text if shape.layout is Layout.LIST else 0)
        unexplained = 1 - _FORESIGHT_MARGIN * self.question.model_foresight * self.model_only_share
        per_list = unexplained * parts.text_by_condition + noise / self.judges
        # How easy a text is cancels only where both conditions have it.
        by_ease = unexplained * parts.text * (1 / shared - 1 / self.texts)
        by_text = per_list * (1 / self.texts + 1 / shared) + by_ease
        by_worker = 2 * parts.worker_by_condition / self.load.people
        return math.sqrt(by_text + by_worker), min(shared, self.load.people) - 1


def options(question: Question, budget: float | None = None) -> list[SizePlan]:
    """Per number of judges, the fewest texts that reach the power or else the most that can be paid for.

    The best comes first: the cheapest that reaches the power, or else the most powerful.
    """
    wanted = question.power + _POWER_MARGIN * (1 - question.power)
    plans = []
    for judges in JUDGES:
        own = [SizePlan(question, texts, judges) for texts in question.sizes]
        enough = bisect_left(own, wanted, key=lambda plan: plan.rough_power)
        if affordable := bisect_right(own, math.inf if budget is None else budget, key=lambda one: one.cost):
            plans.append(own[min(enough, affordable - 1)])
    if not plans:
        least = SizePlan(question, question.sizes[0], JUDGES[0]).cost
        raise UserError(f"The smallest design costs {least:,.2f}. Raise --budget or check --hourly-pay.")
    return sorted(plans, key=lambda plan: (-min(plan.rough_power, wanted), plan.cost))


def as_precise_as(reference: SizePlan, question: Question) -> SizePlan:
    """The cheapest plan whose interval is no wider."""
    plans = [SizePlan(question, texts, JUDGES[0]) for texts in TEXTS]
    width = reference.rough_half_width * _WIDTH_MARGIN
    enough = bisect_left(plans, True, key=lambda plan: plan.rough_half_width <= width)
    return plans[min(enough, len(plans) - 1)]
