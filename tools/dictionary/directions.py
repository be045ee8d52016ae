"""Encode the bundled concepts for the package, after a change of the English links or the default model.

python -m tools.dictionary.directions STUDY   # any study; its cache keeps the words' encodings
"""

import sys

import numpy as np

from embeddings.dictionary import DATA
from embeddings.encoder import SentenceEncoder
from embeddings.encoder.directions import encode_bundled, packaged_path
from study.folder import Study
from study.settings.sections import DEFAULT_ENCODER

if __name__ == "__main__":
    encoder = SentenceEncoder(Study(sys.argv[1]), DEFAULT_ENCODER)
    vectors = encode_bundled(encoder).astype(np.float16)
    for earlier in DATA.glob("directions-*.npy"):
        earlier.unlink()
    np.save(packaged_path(encoder.revision), vectors)
