"""legivec vectors"""

from pathlib import Path
from typing import Annotated

import typer

from legivec.commands.options import StudyPath
from study.io.terminal import say, say_next


def run(
    study_path: StudyPath,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Where to write; .bin is binary, .gz is compressed. Default: stdout."
        ),
    ] = None,
    model: Annotated[
        str, typer.Option(help="seeded-dbow, seeded-dm, random-dbow or random-dm.")
    ] = "seeded-dbow",
    binary: Annotated[
        bool, typer.Option("--binary", help="Use the binary format whatever the name.")
    ] = False,
    outputs: Annotated[
        bool, typer.Option("--outputs", help="Write output vectors, not word vectors.")
    ] = False,
) -> None:
    """Export a model's word vectors in the word2vec text or binary format."""
    import sys

    from embeddings.models.files import load_model, save_vectors, write_vectors
    from study.errors import UserError
    from study.folder import Study

    if out is None and sys.stdout.isatty():
        raise UserError("The vectors would flood the terminal. Pass --out FILE, or redirect the output.")
    loaded = load_model(Study(study_path), model)
    vectors = loaded.output_vectors if outputs else loaded.word_vectors
    if out is None:
        write_vectors(sys.stdout.buffer, loaded.vocabulary, vectors, binary)
    else:
        save_vectors(out, loaded.vocabulary, vectors, binary or ".bin" in out.suffixes[-2:])
    say(f"Wrote {len(vectors):,} words of {model}, {vectors.shape[1]} dimensions each.")
    say_next("explore", study_path)
