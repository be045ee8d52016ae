import nbformat
from nbclient import NotebookClient

from templates import ROOT


def test_the_example_notebook_names_judges_and_reports_two_methods(small_encoder, tmp_path):
    notebook = nbformat.read(ROOT.parent / "examples" / "two-methods.ipynb", as_version=4)
    checks = """
summary = report.to_frame().reset_index().set_index("condition")
assert sorted(summary.index) == ["named:lsa", "named:nmf"]
assert summary[["lift", "f", "f_shown"]].notna().all().all()
assert summary.loc["named:nmf", "lift"] > 0
"""
    notebook.cells.append(nbformat.v4.new_code_cell(checks))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output.data["text/html"]
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if "text/html" in output.get("data", ())
    ]
    assert any("Language" in html for html in shown)
    assert any("model-made" in html.lower() and "Lift" in html for html in shown)
