"""legivec preview"""

from collections import defaultdict
from typing import Annotated

import typer

from legivec.commands.options import StudyPath
from study.errors import listed
from study.io.terminal import plain, say, say_next

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def run(
    path: StudyPath,
    encoder: Annotated[
        str,
        typer.Option(metavar="NAME_OR_FOLDER", help="A sentence encoder on the model hub, or its folder."),
    ] = DEFAULT_ENCODER,
) -> None:
    """Let a sentence encoder judge the items, for free, before people do. Needs the `encoder` extra."""
    import pandas as pd

    from analysis.statistics.judgments import ALL
    from analysis.statistics.rates import readability
    from annotate.model_judges import JudgeKind
    from annotate.model_judges.encoder import CHANCE
    from annotate.model_judges.judge import JudgeOptions
    from annotate.model_judges.judging import Judging
    from study.folder import Study
    from study.records import Source
    from study.store.designs import current_design
    from study.store.judgments import judgment_table

    study = Study(path)
    design = current_design(study.database)
    judging = Judging(study, design, JudgeKind.ENCODER, JudgeOptions(encoder))
    done, known = judging.record, judging.answered
    judging.answer(judging.missing())
    table = judgment_table(study.database)
    own = table[(table["worker"] == done.worker) & (table["design_id"] == done.design_id)]
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for rate in readability(own, source=Source.MODEL):
        if rate.group == ALL:
            cells[f"Top-{rate.top}"][rate.condition] = f"{rate.rate:.1%} ({rate.low:.0%}-{rate.high:.0%})"
    print("Model-made judgments: words ticked, with 95% intervals over texts")
    print(plain(pd.DataFrame(cells).to_string(col_space=17)))
    added = judging.answered - known
    say(f"Round {done.design_id}, judged by {done.worker}: {added} added, {known} known.")
    say(f"It ticks {CHANCE:.0%} of everyday concepts by chance. People will differ: compare conditions only.")
    model = done.model.partition("@")[0]
    if own_lists := [one.name for one in design.conditions if one.origin.partition("@")[0] == model]:
        say(f"This encoder also chose the words of {listed(own_lists)}, and will favour them.")
    say_next("serve", path)
