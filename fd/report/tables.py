"""A table of text, header first, as Markdown and as LaTeX. Users' text stays text in both."""

import re
from collections.abc import Sequence

Table = Sequence[Sequence[str]]
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$", "\n": " "},
    **{"[": "{[}", "*": "{*}"},  # at the start of a row, these would be read as part of the line break
}


def markdown(table: Table) -> str:
    header, *body = ([re.sub(r"[\\`*\[<|&$~]|\b_|_\b", r"\\\g<0>", own) for own in row] for row in table)
    lines = (" | ".join(row).replace("\n", " ") for row in (header, ["---"] * len(header), *body))
    return "".join(f"| {line} |\n" for line in lines)


def latex(table: Table) -> str:
    """A `tabular` for the booktabs package."""
    header, *body = (
        " & ".join(own.translate(str.maketrans(_LATEX)) for own in row) + r" \\" for row in table
    )
    start = rf"\begin{{tabular}}{{{'l' * len(table[0])}}}"
    return "\n".join([start, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])
