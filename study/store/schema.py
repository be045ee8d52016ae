"""The tables, the same in SQLite and PostgreSQL. A change here needs a new `database.REVISION`."""

import secrets

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
    false,
)


def new_code() -> str:
    """A code for people to copy: no look-alike characters, and a letter first so that it is no number."""
    letters = "CDFGHJKMNPQRTVWXY"
    return secrets.choice(letters) + "".join(secrets.choice(letters + "34679") for _ in range(7))


metadata = MetaData()

# One row. Older releases look under this name, and refuse a revision that they do not know.
revisions = Table("alembic_version", metadata, Column("version_num", String(32), primary_key=True))

designs = Table(
    "designs",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # the round: 1, 2, ...
    Column("task", Text, nullable=False),
    Column("layout", Text, nullable=False),
    Column("judges", Integer, nullable=False),
    Column("screens_per_worker", Integer, nullable=False),
    Column("checks_per_worker", Integer, nullable=False),
    Column("repeat_texts", Boolean, nullable=False),
    Column("exported", Boolean, nullable=False, default=False),
    Column("created_at", Double, nullable=False),
    Column("conditions", JSON, nullable=False),
    Column("definitions", JSON, nullable=False, server_default="{}"),
    Column("facts", JSON(none_as_null=True)),
    Column("pilot", Boolean, nullable=False, server_default=false()),
    Column("contrasts", JSON, nullable=False, server_default="[]"),
    Column("settings", JSON, nullable=False, server_default="{}"),
)

items = Table(
    "items",
    metadata,
    Column("id", Text, primary_key=True),
    Column("design_id", ForeignKey("designs.id", ondelete="CASCADE"), nullable=False),
    Column("kind", Text, nullable=False),
    Column("text_id", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("condition", Text, nullable=False),
    Column("polarity", Text, nullable=False),
    Column("words", JSON, nullable=False),
    Column("expected", Text, nullable=False),
    Column("model_only", Boolean, nullable=False, server_default=false()),
    Index("ix_items_design_kind", "design_id", "kind"),
)

# What a tick at a position means. In the pooled layout one position can serve several conditions.
item_words = Table(
    "item_words",
    metadata,
    Column("item_id", ForeignKey("items.id", ondelete="CASCADE"), primary_key=True),
    Column("condition", Text, primary_key=True),
    Column("rank", Integer, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("word", Text, nullable=False),
    Column("copied", Integer),  # 1 if the text itself uses the word; null if that was not recorded
)

workers = Table(
    "workers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("platform", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("source", Text, nullable=False),
    UniqueConstraint("platform", "name"),
)

answers = Table(
    "answers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("item_id", ForeignKey("items.id"), nullable=False, index=True),
    Column("worker_id", ForeignKey("workers.id", ondelete="CASCADE"), nullable=False),
    Column("ticks", Text, nullable=False),  # "0" or "1" for each of the item's words; empty for a skip
    Column("status", Text, nullable=False),  # as it arrived; study.store.counting derives the one that holds
    Column("seconds", Double),
    Column("created_at", Double, nullable=False),
    Column("sitting_id", ForeignKey("sittings.id"), index=True),  # none if the answer came from outside
    UniqueConstraint("worker_id", "item_id"),
)

# One row: what every server of the study must agree on.
collection = Table(
    "collection",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("state", Text, nullable=False),
    Column("owner_secret", Text, nullable=False),
    Column("signing_key", Text, nullable=False),
    Column("prolific_code", Text, nullable=False),
)

# study.store.sessions explains the columns of sessions and sittings.
sessions = Table(
    "sessions",
    metadata,
    Column("token", Text, primary_key=True),
    Column("worker_id", ForeignKey("workers.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("submission", Text, nullable=False),
    Column("platform_study", Text, nullable=False, server_default=""),
)

sittings = Table(
    "sittings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("token", ForeignKey("sessions.token", ondelete="CASCADE"), nullable=False, index=True),
    Column("design_id", ForeignKey("designs.id"), nullable=False),
    Column("briefed", Boolean, nullable=False),
    Column("practice", Text, nullable=False),
    Column("practised", Integer, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("attempt_ticks", Text, nullable=False),
    Column("plan", Text, nullable=False),
    Column("position", Integer, nullable=False),
    Column("screens", Integer, nullable=False),
    Column("leased", Boolean, nullable=False, index=True),
    Column("started_at", Double, nullable=False, index=True),
    Column("seen_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("ending", Text, nullable=False),
    Column("code", Text, nullable=False),
)

# The platform's standing verdict on a sitting.
verdicts = Table(
    "verdicts",
    metadata,
    Column(
        "sitting_id", ForeignKey("sittings.id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    ),
    Column("verdict", Text, nullable=False),
    Column("changed_at", Double),
)

# Counters over answers and sittings, which study.store.slots keeps. If deleted, they are counted again.
lots = Table(
    "lots",
    metadata,
    Column("id", Text, primary_key=True),
    Column("design_id", ForeignKey("designs.id", ondelete="CASCADE"), nullable=False),
    Column("text_id", Text, nullable=False),
    Column("place", Integer, nullable=False),
    Column("free", Integer, nullable=False),
    Index("ix_lots_most_free", "design_id", "free", "place"),
)

slots = Table(
    "slots",
    metadata,
    Column("item_id", ForeignKey("items.id", ondelete="CASCADE"), primary_key=True),
    Column("lot_id", ForeignKey("lots.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("condition", Text, nullable=False),
    Column("free", Integer, nullable=False),  # below zero if the item has more judges than it needs
)

imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("file", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("platform", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("rows", Integer, nullable=False),
    Column("made_at", Double),
    Column("imported_at", Double),
    Column("undone_at", Double),
)

# Every row of every results file. study.store.imports explains the columns.
submissions = Table(
    "submissions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("worker_id", ForeignKey("workers.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("item_id", Text, nullable=False),
    Column("receipt", Text, nullable=False),
    Column("ticks", Text, nullable=False),
    Column("review", Text, nullable=False),
    Column("changed_at", Double),
    Column("seconds", Double),
    Column("import_id", ForeignKey("imports.id")),
    Column("sets_ticks", Boolean, nullable=False, server_default=false()),
    Column("sets_review", Boolean, nullable=False, server_default=false()),
)

# Every review of a sitting in every export. The one that stands is in `verdicts`.
reviews = Table(
    "reviews",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("import_id", ForeignKey("imports.id"), nullable=False),
    Column("sitting_id", ForeignKey("sittings.id", ondelete="CASCADE"), nullable=False),
    Column("verdict", Text, nullable=False),
    Column("changed_at", Double),
    Column("prevails", Boolean, nullable=False),
)

bonuses = Table(
    "bonuses",
    metadata,
    Column("list_number", Integer, primary_key=True),
    Column("sitting_id", ForeignKey("sittings.id", ondelete="CASCADE"), primary_key=True),
    Column("cents", Integer),
    Column("screens", Integer),
    Column("cancelled", Boolean, nullable=False),
)

model_judges = Table(
    "model_judges",
    metadata,
    Column("worker_id", ForeignKey("workers.id", ondelete="CASCADE"), primary_key=True),
    Column("design_id", ForeignKey("designs.id", ondelete="CASCADE"), primary_key=True),
    Column("kind", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("prompt", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("observations", JSON, nullable=False),
    Column("answered_at", Double, nullable=False),
)

# Whose answers do not count: a worker's, or with a round those of one sitting (0 for imported answers).
exclusions = Table(
    "exclusions",
    metadata,
    Column("worker_id", ForeignKey("workers.id", ondelete="CASCADE"), primary_key=True),
    Column("design_id", Integer, primary_key=True),
    Column("sitting_id", Integer, primary_key=True),
    Column("by_owner", Boolean, primary_key=True),  # otherwise a copy of what study.toml says, for the slots
)

# The screens that erased workers reported as offensive. Nothing leads from here to a person.
kept_reports = Table("kept_reports", metadata, Column("item_id", ForeignKey("items.id"), primary_key=True))

# Digests of the names of erased workers, so that an import cannot bring them back.
erasures = Table("erasures", metadata, Column("digest", Text, primary_key=True))
