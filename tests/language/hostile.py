"""Game files made to be slow or large, each with words that its refusal must hold."""

import keyword
from random import Random

from explorer.gamefile.files import parse_game
from tests.language.sandbox import file_with


def lines(form, count, joint="\n"):
    """`form` again and again, with `$` counting from 0 and `$+` from 1."""
    return joint.join(form.replace("$+", str(n + 1)).replace("$", str(n)) for n in range(count)) + "\n"


def listed(form, count):
    return lines(form, count, ", ").strip()


def procedures(rules, inputs=""):
    one = f'[procedures.p$]\noutcomes = ["x"]\nrules = """\n{rules}"""\n[procedures.p$.inputs]\n{inputs}'
    return "format = 2\n" + lines(one, 20)


def tables(cell, settings="", count=1, rows=200):
    """Each of 100 columns. A `$` in `cell` makes every one differ."""
    head = "Die|" + lines("$", 100, "|")
    grid = head + "".join(f"{row}|" + lines(cell.replace("$", f"{row}0$"), 100, "|") for row in range(rows))
    return file_with("x = 1", components=lines(f'[tables.t$]\n{settings}\ngrid = """\n{grid}"""', count))


def spinning(line, before=""):
    return f"{before}\nx = 0\nfor a in range(900):\n for b in range(900):\n  for _ in range(900): {line}\n"


LONG_LIST = f"many = [{listed('$', 200)}]"
LONG_OPTIONS = "a = [" + listed('"' + "ab" * 40 + '$"', 200) + "]"
LONG_LABELS = '[tables.t]\ngrid = """\na|b\n' + lines("ba" * 40 + "$|1", 200) + '"""'
MANY_STATES = "n = 100 * roll('d100') + roll('d100') + 10000 * roll('d9')\n"
HUGE_DICE = '[tables.t]\ndice = "20d100"\ngrid = "a|b\\n1|1"'

RULES = {
    "text": ("x = 1\n" * 10_000, "50,000 characters"),
    "every habit": ("x = 1\n" * 8000 + "x = 2d6 => 5% && " + " .".join(keyword.kwlist), "the character &"),
    "comment": ("x = 1  # a" + " " * 40_000 + "a", "500 characters"),
    "brackets": ("x = " + "(" * 5000 + "1" + ")" * 5000, "60 deep"),
    "signs": ("x = " + "-" * 40_000 + "1", "60 deep"),
    "sum": ("x = 1" + " + 1" * 10_000, "60 deep"),
    "comparisons": ("x = 1" + " < reach" * 5000, "60 deep"),
    "ands": ("x = 1" + " and reach" * 4000, "60 deep"),
    "fields": ("x = crt" + ".a" * 20_000, "60 deep"),
    "elifs": ("if flank: x = 1\n" + "elif night: x = 2\n" * 2000, "60 deep"),
    "returns": ("def f():\n" + " if flank: return 1\n" * 2000 + "x = f()", "60 deep"),
    "calls": ("def f0(): return 1\n" + lines("def f$+(): return f$()", 500) + "x = f500()", "60 deep"),
    "loops": ("".join(" " * n + "for _ in range(2):\n" for n in range(9)) + " " * 9 + "x = 1", "6 loops"),
    "recursion": ("def f(): return g()\ndef g(): return f()\nx = f()", "no recursion"),
    "squares": ("x = 3\nfor _ in range(99): x = x * x", "30 digits"),
    "doubling": ("x = 3\nfor _ in range(999): x += x", "30 digits"),
    "doubling lines": ("x = 3\n" + "x += x\n" * 300, "30 digits"),
    "denominators": ("x = 0\n" + lines("x += 1 / 1000000000000$", 90), "30 digits"),
    "long number": ("x = " + "9" * 40_000, "too long"),
    "long hexadecimal": ("x = 0x" + "f" * 40_000, "30 digits"),
    "exponent": ("x = 1e300", "30 digits"),
    "growing text": ("x = 'a'\nfor _ in range(99): x += x", "500 characters"),
    "repeated text": ("x = 'a' * 999999999", "a number is needed"),
    "growing list": ("a = [1]\nfor _ in range(99): a += a\nx = 1", "a number is needed"),
    "long list": ("x = max([" + "1, " * 10_000 + "])", "200 items"),
    "endless": ("x = 0\nwhile True: x += 1", "1,000 turns"),
    "long range": ("x = 0\nfor _ in range(999999999999): x += 1", "1,000 turns"),
    "spinning fractions": (spinning("x = a / 7 + b / 11 - x / 1"), "steps of work"),
    "spinning a list": (spinning("x = max(many) + (-1 in many)", LONG_LIST), "steps of work"),
    "long total": ("x = 0\nfor _ in range(999): x += roll('d100')", "steps of work"),
    "long weights": ("x = 0\nfor _ in range(999): x = hits(1000, 'd97', at_least=x + 2) > 500", "of work"),
    "many buckets": (MANY_STATES + "x = hits(1000, 'd6', at_least=n)", "steps of work"),
    "states": (
        "a, b, c = roll('d100'), roll('d100'), roll('d12')\nd = roll('d2')\nx = a + b + c + d",
        "100,000 states",
    ),
    "dice": ("x = roll('999999d6')", "20 dice"),
    "faces": ("x = roll('d999999')", "100 faces"),
    "bucket": ("x = hits(999999999, 'd6', at_least=4)", "1,000 at once"),
    "bucket of totals": ("x = hits(1000, '20d100', at_least=1000)", "more ways"),
    "best": ("x = max(best(1000, 'd100', keep=100))", "more ways"),
    "written out": (
        "def f0(): return 1\n" + lines("def f$+(): return f$() + f$()", 15) + "x = f15()",
        "pieces",
    ),
    "many rolls": (lines("a$ = roll('d1')", 500) + "x = 0\n" + lines("x += a$", 500), "25,000 pieces"),
    "many names": (lines("a$=1", 2500) + "if flank:x=1\n" * 2300, "25,000 pieces"),
    "dead lines": ("def f():\n return 1\n" + lines(" a$=1", 3000) + "x=f()\n" * 3000, "25,000 pieces"),
}
# Made only when asked for, since some are large.
FILES = {
    "many procedures": (lambda: procedures("def f():\n" + " x=1\n" * 9000 + "x=1"), "25,000 pieces"),
    "slow trials": (
        lambda: procedures("if a: y = 1\n" + spinning("x += y"), "a = true\nb = true\nc = true"),
        "steps of work",
    ),
    "many options": (
        lambda: procedures("x = 1", "".join(f"b{n} = {list(range(90))}\n" for n in range(100))),
        "25,000 pieces",
    ),
    "near misses": (
        lambda: file_with("x = t[a]\n" * 2000, inputs=LONG_OPTIONS, components=LONG_LABELS),
        "25,000 pieces",
    ),
    "huge table dice": (
        lambda: file_with(MANY_STATES + "x = roll(t, drm=n)", components=HUGE_DICE),
        "steps of work",
    ),
    "cards": (lambda: file_with("x = 1", components="[decks.d]\n" + lines("c$ = 1000", 200)), "1,000 cards"),
    "hands": (
        lambda: file_with(
            f"a = draw(500, d)\nx = max({listed('a.c$', 50)})",
            components="[decks.d]\n" + lines("c$ = 20", 50),
        ),
        "more ways",
    ),
    "cells": (lambda: tables("1", count=7), "125,000 cells"),
    "codes": (
        lambda: tables("A" * 99 + "$", lines("codes.c$ = " + str(["A" * n + "B#" for n in range(40)]), 100)),
        "limit",
    ),
    "results": (
        lambda: tables(
            "A$", "codes.a = 'A#'\n" + "".join(lines(f"results.r{n}.f{n}_$ = 1", 40) for n in range(400))
        ),
        "25,000 pieces",
    ),
    "badges": (
        lambda: tables(
            "1", "badges = [" + listed("{ when = 'cell > 9$', label = 'a', symbol = 'a' }", 40) + "]"
        ).replace("x = 1", "x = t0[1, 1]"),
        "25,000 pieces",
    ),
}


def use(name):
    text = file_with(RULES[name][0]) if name in RULES else FILES[name][0]()
    result = parse_game(text).procedures[0]()
    return repr(result), result.lights, result.trace(random=Random(0))
