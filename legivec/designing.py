"""Wiring `study.design` to the methods and the power analysis."""

from functools import cache, partial

from analysis.power.advice import JUDGES, Question, options
from analysis.statistics.clustering import MIN_WORKERS
from embeddings.dictionary.concepts import study_concepts
from embeddings.dictionary.of_study import find_dictionary, study_tokenizer
from embeddings.methods import open_method
from embeddings.methods.scoring import method_f_score
from embeddings.training import require_finished_training
from study.design.context import Advice, DesignContext, Draft, Request
from study.design.designers import design_round
from study.folder import Study
from study.io.terminal import Progress, no_progress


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
