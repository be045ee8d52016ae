"""The report, in three steps.

inputs     `inputs` loads a study, a release or a judgment table, keeping only what `public` allows.
findings   A class in `measures` says what each task's judgments show, `findings` joins them in the summary,
           and `sections` add the rest.
rendering  `writeup` words all of it as a `document`, which `render` writes as a page and as files.
"""
