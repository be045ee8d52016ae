"""legivec wording"""

from legivec.commands.options import StudyPath
from study.io.terminal import say, say_next


def run(study: StudyPath) -> None:
    """Write wording.csv, in which you can translate or reword everything that workers read."""
    from study.folder import Study
    from study.wording import worker_translator
    from study.wording.messages import SHOWN, all_messages, own_messages, write_wording

    opened = Study(study)
    worker_translator(opened)  # refuses a file with a mistake, before it is rewritten
    path = write_wording(opened)
    say(f"Wrote {path}. {len(own_messages(opened))} of its {len(all_messages())} messages have a wording.")
    say(f"Write yours in the column “{SHOWN}”, and keep every %(name)s. An empty cell keeps the usual one.")
    say("Checks, practice and fixed choices are frozen by `design`; pages change when `serve` next starts.")
    say_next("design", study)
