"""The addresses of a served study."""

import hmac
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from study.errors import UserError, listed
from study.folder import Study
from study.store.admission import lab_tokens
from study.store.collection import Collection, load_collection

DEFAULT_ADDRESS = "http://127.0.0.1:8000/"


@dataclass(frozen=True)
class Links:
    judges: str
    owner: str
    trial: str  # shows the judge pages, and stores nothing
    prolific_code: str

    @property
    def prolific(self) -> str:
        """With the placeholders that Prolific fills in."""
        names = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
        return self.judges + "?" + "&".join(name + "={{%" + name + "%}}" for name in names)


def trial_key(collection: Collection) -> str:
    """It can be shown to a colleague without giving away the owner's secret, and is replaced with it."""
    return hmac.digest(collection.owner_secret.encode(), b"trial", "sha256").hex()[:32]


def study_links(study: Study, address: str = "") -> Links:
    """Links under `address`, or else under the study's `public_url`."""
    base = (address or study.settings.serve.public_url or DEFAULT_ADDRESS).rstrip("/") + "/"
    stored = load_collection(study.database)
    code = study.settings.serve.prolific_code or stored.prolific_code
    return Links(base, f"{base}owner/{stored.owner_secret}/", f"{base}try/{trial_key(stored)}", code)


def worker_links(study: Study, names: Sequence[str], address: str = "") -> dict[str, str]:
    """A link for each lab worker, who is added if new. Without names: for all there are."""
    if address and not address.startswith(("http://", "https://")):
        raise UserError(f"{listed([address])} is not an address. Start it with http:// or https://.")
    names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in names]
    if unfit := [repr(name) for name in names if not (0 < len(name) <= 64 and name.isprintable())]:
        raise UserError(f"A worker's name needs 1 to 64 printable characters, unlike {listed(unfit)}.")
    tokens = lab_tokens(study.database, names)
    if not tokens:
        raise UserError("There are no links yet. Give the workers' names, or --count.")
    base = study_links(study, address).judges
    return {name: f"{base}judge/{token}" for name, token in tokens.items()}
