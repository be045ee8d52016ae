import pytest


def test_judging(run_benchmark):
    pytest.importorskip("openai")
    assert run_benchmark("judging.py", "--screens", "5", "--delay", "0").endswith("| 5 |\n")
