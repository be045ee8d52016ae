"""The report: evidence is loaded, turned into findings (report.json), worded as sections, and written out."""
