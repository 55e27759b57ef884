"""Plain text as LaTeX that needs no package."""

from nbconvert.filters.latex import escape_latex

# Signs that tables use, and that pdfLaTeX either stops at or prints as another.
_SIGNS = {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≠": r"$\ne$",
    "∞": r"$\infty$",
    "★": r"$\star$",
    "●": r"$\bullet$",
    "◆": r"$\diamond$",
    "▲": r"$\bigtriangleup$",
    "▼": r"$\bigtriangledown$",
    "⅓": "1/3",
    "⅔": "2/3",
    "»": r"$\gg$",
    "«": r"$\ll$",
    # At the start of a row, these would be read as part of the line break before it.
    "*": "{*}",
    "[": "{[}",
    "]": "{]}",
}


def as_latex(text: str) -> str:
    escaped: str = escape_latex(text)
    return escaped.translate(str.maketrans(_SIGNS))
