"""Format 3: a round records its planned contrasts and its settings, and whether it is a pilot.

Earlier rounds were tested on every pair of conditions, so that is their plan. Of their settings, only
`mask` shows in what was stored. Format 1's conditions are completed here, once.
A sitting has its code from the start, and a Prolific submission is always one sitting.
"""

import json
from itertools import combinations
from pathlib import Path

import sqlalchemy as sa
from alembic import op

from study.corpus.cleaning import masked
from study.store.collection import new_code

revision = "0004"
down_revision = "0003"

_SITTINGS = (
    "SELECT sittings.*, platform FROM sittings JOIN sessions ON sessions.token = sittings.token "
    "JOIN workers ON workers.id = worker_id WHERE "
)
_LISTS = "SELECT list_number FROM bonuses WHERE sitting_id ="
_LAST = "(SELECT max(id) FROM sittings WHERE token = :token)"


def upgrade() -> None:
    op.add_column("designs", sa.Column("pilot", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("designs", sa.Column("contrasts", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("designs", sa.Column("settings", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("item_words", sa.Column("copied", sa.Integer()))
    op.create_table(
        "exclusions",
        sa.Column("worker_id", sa.Integer, sa.ForeignKey("workers.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("design_id", sa.Integer(), primary_key=True),
        sa.Column("sitting_id", sa.Integer(), primary_key=True),
        sa.Column("by_owner", sa.Boolean(), primary_key=True),
    )
    op.create_table(
        "kept_reports", sa.Column("item_id", sa.Text, sa.ForeignKey("items.id"), primary_key=True)
    )
    op.drop_index("ix_workers_excluded", "workers")
    op.execute("ALTER TABLE workers DROP COLUMN excluded")
    op.execute("DELETE FROM slots")
    op.execute("DELETE FROM lots")
    _give_codes(op.get_bind(), op.get_context().config.attributes["prolific_code"])  # type: ignore[union-attr]
    _join_crossing_visits(op.get_bind())
    _complete_rounds(op.get_bind(), op.get_context().config.attributes["folder"])  # type: ignore[union-attr]


def _give_codes(connection: sa.Connection, prolific_code: str) -> None:
    prolific_code = prolific_code or connection.scalar(sa.text("SELECT prolific_code FROM collection"))
    for sitting in connection.execute(sa.text(_SITTINGS + "finished_at IS NULL")).all():
        code = {"id": sitting.id, "code": prolific_code if sitting.platform == "prolific" else new_code()}
        connection.execute(sa.text("UPDATE sittings SET code = :code WHERE id = :id"), code)


def _join_crossing_visits(connection: sa.Connection) -> None:
    """In format 1, a submission could go on in the next round. Its screens and pay go to its last sitting."""
    for sitting in connection.execute(
        sa.text(_SITTINGS + "ending = 'carried over' AND platform = 'prolific'")
    ).all():
        for statement in (
            "UPDATE sittings SET plan = :plan || ' ' || plan, position = position + :position, "
            f"screens = screens + :position, started_at = :started_at WHERE id = {_LAST}",
            "UPDATE sittings SET plan = '', position = 0, screens = 0 WHERE id = :id",
            # Both may be on list 0, where only the earliest can have an amount.
            f"DELETE FROM bonuses WHERE sitting_id = {_LAST} AND list_number IN ({_LISTS} :id AND cents > 0)",
            f"DELETE FROM bonuses WHERE sitting_id = :id AND list_number IN ({_LISTS} {_LAST})",
            f"UPDATE bonuses SET sitting_id = {_LAST} WHERE sitting_id = :id",
        ):
            connection.execute(sa.text(statement), sitting._asdict())


def _complete_rounds(connection: sa.Connection, folder: Path) -> None:
    designs = sa.Table("designs", sa.MetaData(), autoload_with=connection)
    shown = sa.text("SELECT DISTINCT text FROM items WHERE design_id = :round AND kind = 'task'")
    for round_, conditions in connection.execute(sa.select(designs.c.id, designs.c.conditions)).all():
        if not all(condition.get("kind") for condition in conditions):
            _add_kinds(conditions)
            _add_f_scores(conditions, folder / "results" / f"predictions-round-{round_}.json")
        values = {
            "conditions": conditions,
            "contrasts": list(combinations((condition["name"] for condition in conditions), 2)),
            "settings": {"mask": all(masked(t) == t for t in connection.scalars(shown, {"round": round_}))},
        }
        connection.execute(designs.update().where(designs.c.id == round_), values)


def _add_kinds(conditions: list[dict]) -> None:
    for condition in conditions:
        base = condition["name"].partition(":")[0]
        if condition["model"]:
            condition["kind"] = "model"
        elif condition["readout"] == "lookup":
            condition["kind"] = "lookup"
        else:
            condition["kind"] = base if base in ("control", "shuffled") else "lists"
    methods = [one["name"] for one in conditions if one["kind"] not in ("control", "shuffled")]
    own = [one["name"] for one in conditions if one["kind"] == "lists"]
    sources = {"control": own or methods, "shuffled": methods[:1]}
    for control in (one for one in conditions if one["kind"] in sources):
        named = control["name"].partition(":")[2]
        control["serves"] = [named] if named else sources[control["kind"]]


def _add_f_scores(conditions: list[dict], path: Path) -> None:
    """Format 1 kept a copy of the models' predictions beside the round."""
    import pandas as pd

    from study.corpus.scores import class_f
    from study.errors import UserError

    if not path.is_file():
        return
    try:
        stored = pd.DataFrame(json.loads(path.read_bytes())["columns"])
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged. Restore it from a copy of the study, or move it away."
        ) from error
    for condition in conditions:
        if len(own := stored[stored["model"] == condition["model"]]):
            own = own[own["classes"] == own["classes"].min()]
            # `train` stored its seed first; the others are `evaluate`'s retrainings.
            own = own[own["seed"] == own["seed"].iloc[0]]
            condition["f_score"] = {
                **{name: class_f(own["label"], own["predicted"], name) for name in ("positive", "negative")},
                "texts": len(own),
                "classes": own["label"].nunique(),
                # Only this readout listed the very vectors that were scored.
                "same_matrix": condition["readout"] == "paper",
            }
