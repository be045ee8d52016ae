"""Time `legivec judge` against a stand-in server: python benchmarks/judging.py --screens 1000 --delay 0.2"""

import argparse
import time

from measuring import measure
from serving import temporary_study
from stand_in import Request, Response, says, stand_in


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screens", type=int, nargs="+", default=[1000])
    parser.add_argument("--delay", type=float, default=0.2, help="Seconds that each reply takes.")
    parser.add_argument("--postgres", help="A server on which to make a temporary database.")
    arguments = parser.parse_args()

    def respond(request: Request) -> Response:
        time.sleep(arguments.delay)
        return says({"ticked": request.screen["choices"][:2]})

    print("| Screens | Whole command | CPU | Answers stored |\n|---|---|---|---|")
    for screens in arguments.screens:
        with temporary_study(arguments, screens, 10, "a") as study, stand_in(respond) as url:
            command = "judge", study.path, "--model", "stand-in", "--url", url
            seconds, cpu, _ = measure("-m", "legivec", *command)
            stored = (study.ledger().answers["ticks"] != "").sum()
        print(f"| {screens:,} | {seconds:.1f} s | {cpu:.1f} s | {stored:,} |", flush=True)


if __name__ == "__main__":
    main()
