"""The diagnose command. It uses argparse, as paths with spaces or commas do not survive Hydra's grammar."""

import argparse
import io
import math
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from fd.diagnosis.limits import CLASSES
from fd.errors import InputError

_EXAMPLES = """examples:
  %(prog)s pump.wav --rpm 1480 --bearing 6205 --report pump.html
  %(prog)s tomorrow.csv --model RUN/model --fs 20000
  %(prog)s logger/ --watch --rpm 1480 --bearing 6205 --report live.html

exit status: 0 if every file got a status, whichever it is; 2 if any could not be diagnosed."""


def main(argv: Sequence[str] | None = None) -> None:
    options = parse(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a file's name may not fit the terminal's encoding
            stream.reconfigure(errors="backslashreplace")
    try:
        from fd.data.readers.text import Layout  # after parsing, so that a typo does not wait for imports

        layout = Layout(
            options.encoding, options.delimiter, options.decimal, options.first_line, options.columns
        )
        if options.show_layout:
            from fd.cli.inspecting import show_layouts

            sys.exit(0 if show_layouts(options.paths, layout) else 2)
        from fd.cli.diagnosing import Session

        session = Session(options, layout)
        if options.watch:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # a service manager's way to say stop
            session.watch()
        else:
            session.once()
    except BrokenPipeError:  # whoever reads the output, such as `head`, has had enough
        sys.stdout = None
        sys.exit(1)
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    if session.failed:
        sys.exit(2)


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Gives each vibration recording a status, and a verdict on its bearing with evidence.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="FILE", help="recordings, or folders of them")
    add("--model", type=Path, metavar="RUN/model", help="default: the built-in one")
    add("--trust", action="append", default=[], metavar="PACKAGE", help="whose code the model may use")
    add("--fs", type=_positive, metavar="HZ", help="sampling rate; in a batch, of the files that state none")
    add(
        "--rpm",
        type=_speed,
        metavar="N|LOW:HIGH",
        help="mean shaft speed to within 8%%, or a range to search",
    )
    add("--rpm-exact", action="store_true", help="the speed was measured: seek no other")
    add("--tacho", metavar="CHANNEL[:PULSES]", help="a tachometer's channel, and its pulses per turn (1)")
    add(
        "--channel",
        metavar="NAME_OR_INDEX",
        help="counted from 0; default: every one. A,B for a model of several",
    )
    add("--unit", help="of the signal, for the velocity RMS: g, mg, m/s2, mm/s2, m/s, mm/s or in/s")
    bearing = parser.add_mutually_exclusive_group().add_argument
    bearing("--bearing", action="append", metavar="NAME", help="such as 6205-2RS; repeat it for several")
    bearing(
        "--geometry", type=_numbers, metavar="N,d,D,ANGLE", help="elements, their diameter, pitch, degrees"
    )
    bearing("--orders", type=_numbers, metavar="BPFI,BPFO,BSF,FTF", help="in multiples of the shaft speed")
    add("--catalogue", type=Path, metavar="CSV", help="your own bearings, with their geometry or orders")
    level = parser.add_mutually_exclusive_group().add_argument
    level("--limits", type=_numbers, metavar="ALERT,DANGER", help="of the velocity RMS, in mm/s")
    level("--machine-class", metavar="CLASS", help=f"for the limits of a standard: {', '.join(CLASSES)}")
    add("--point", metavar="NAME", help="the files are snapshots of this one measuring point")
    add("--manifest", type=Path, metavar="TABLE", help="each file's rate, speed, bearing, time and point")
    add("--json", action="store_true", help="print a JSON list; with --watch, one object a line")
    add("--report", type=Path, metavar="OUT.html", help="also write a report")
    add("--summary", type=Path, metavar="OUT.csv", help="also write a row for each point, worst first")
    add("--cache", type=Path, metavar="FOLDER", help="for a batch's diagnoses; default: the user's cache")
    add("--no-cache", action="store_true", help="analyse every file again, and keep nothing")
    add("--watch", action="store_true", help="go on diagnosing the folders' new files, until Ctrl-C")
    add(
        "--settle",
        type=_positive,
        default=3.0,
        metavar="S",
        help="seconds unchanged that make a file complete (3)",
    )
    table = parser.add_argument_group(
        "text files", "Each is worked out from the file unless given."
    ).add_argument
    table("--show-layout", action="store_true", help="print how each file is read, and diagnose nothing")
    table("--encoding", metavar="NAME", help="such as cp1251; also of the manifest and the catalogue")
    table("--delimiter", metavar="NAME", help="comma, semicolon, tab, pipe or space")
    table("--decimal", metavar="NAME", help="point or comma")
    table("--first-line", type=int, metavar="N", help="of the samples, counted from 1")
    table("--columns", type=_names, metavar="A,B,...", help="a header for each column; - leaves one out")
    options = parser.parse_intermixed_args(argv)
    if options.show_layout and not options.paths:
        parser.error("--show-layout takes files or folders")
    if not (options.paths or options.manifest):
        parser.error("give a file, a folder or --manifest")
    if options.watch and not (options.paths and all(path.is_dir() for path in options.paths)):
        parser.error("--watch takes folders that exist")
    # In `--report *.csv` the first recording would be overwritten.
    if options.report and (options.report.suffix.lower() not in (".html", ".htm") or options.report.is_dir()):
        parser.error(f"--report {options.report}: give a file name that ends in .html")
    return options


def _non_negative(text: str) -> float:
    try:
        if 0 <= (value := float(text)) < math.inf:
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r}: give a positive number, without a unit")


def _positive(text: str) -> float:
    if value := _non_negative(text):
        return value
    raise argparse.ArgumentTypeError("give a number above 0")


def _speed(text: str) -> float | tuple[float, ...]:
    return tuple(map(_positive, text.split(":"))) if ":" in text else _non_negative(text)


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def _numbers(text: str) -> list[float]:
    return [_non_negative(part) for part in text.strip("[]").split(",")]
