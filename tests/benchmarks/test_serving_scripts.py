import pytest


@pytest.mark.parametrize(
    ("scenario", "printed"),
    [
        ("throughput", "answers/s"),
        ("latency", " 0 errors"),
        ("crash", " 0 lost, 0 doubled"),
        ("race", "180 answers"),
        ("dashboard", "40 judgments"),
    ],
)
def test_serving(run_benchmark, scenario, printed):
    assert printed in run_benchmark("serving.py", scenario, "--scale", 0.01, "--seconds", 0.2)


def test_judging(run_benchmark):
    pytest.importorskip("openai")
    assert run_benchmark("judging.py", "--screens", "5", "--delay", "0").endswith("| 5 |\n")
