"""What a screen asks of a judge. Each task is one file, and is listed here."""

from enum import StrEnum

from study.tasks import fit, intrusion, relatedness, sentiment
from study.tasks.task import Task

_ALL = relatedness.RELATEDNESS, sentiment.SENTIMENT, intrusion.INTRUSION, fit.FIT
TASKS: dict[str, Task] = {task.name: task for task in _ALL}
# The same names as the choices of a command's option.
TaskName = StrEnum("TaskName", list(TASKS))  # type: ignore[misc]
