"""The [encoder] table."""

from pydantic import Field

from study.settings.section import Section

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"


class EncoderSettings(Section):
    """The sentence encoder behind the condition `encoder`, `init --concepts` and `suggest`."""

    model: str = Field(
        default=DEFAULT_MODEL,
        min_length=1,
        description="Any sentence-transformers model, by its folder or its name on the hub, which may end "
        "in @REVISION. The default is a download of 1.1 GB. "
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 is quicker and less accurate.",
    )
    exact: bool = Field(
        default=False, description="Run the model as it comes, not in 8-bit integers. A GPU always does."
    )
