"""The methods that a study offers by name. A new kind is one file here and one entry in KINDS."""

from embeddings.methods.encoder import EncoderMethod
from embeddings.methods.lookup import LookupMethod
from embeddings.methods.matrix import MatrixMethod
from embeddings.methods.model import ModelMethod
from embeddings.methods.named import NamedMethod
from study.errors import UserError
from study.folder import Study
from study.methods.conditions import ConditionName
from study.methods.method import Method

KINDS: tuple[type[Method], ...] = (
    ModelMethod,
    LookupMethod,
    EncoderMethod,
    NamedMethod,
    MatrixMethod,
)


def method_names(study: Study) -> list[str]:
    return [name for kind in KINDS for name in kind.names(study)]


def open_method(study: Study, name: str) -> Method:
    parsed = ConditionName.parse(name)
    if str(parsed) == name:
        for kind in KINDS:
            if method := kind.open(study, parsed):
                return method
    raise UserError(
        f"There is no condition {name}. Choose from {', '.join(method_names(study))}. A model takes a "
        "readout after a colon, and a design also takes control and shuffled."
    )
