"""Read an answer as shingles: every run of a few neighbouring tokens.

Each way of reading is a `View`. Parts that it ignores are blanked, so positions stay as they were.
"""

import keyword
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

Shingle = str  # its tokens, joined: a string keeps its hash, where a tuple works it out each time

_COMMENT_OR_STRING = re.compile(
    r"""\#.*|\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
)
_FENCED = re.compile(r"```[\s\S]*?```")
# A formula or an address has few ways to be written. A price such as $12 opens no formula.
_NOT_WORDS = re.compile(r"\$\$[^$]*\$\$|\$[^\s$][^$\n]*(?<!\s)\$(?!\d)|https?://\S+")
# Chinese, Japanese and Thai have no spaces, so a few characters stand for a word. `\w` lacks
# accents that are typed apart, and the vowel signs of Indian scripts.
_CJK, _THAI, _MARKS = r"\u3040-\u30ff\u3400-\u9fff", r"\u0e00-\u0e7f", r"\u0300-\u036f\u0900-\u0dff"
_WORD = re.compile(
    rf"[{_CJK}]{{1,2}}|[{_THAI}]{{1,4}}|(?<!\\)\b(?:[^\W\d_{_CJK}{_THAI}]+|[{_MARKS}])++(?![\d_])"
)
_TOKEN = re.compile(r"\w+|[^\w\s]")
# As `_TOKEN`, but a variable is outside the group, so all variables read alike. What is called, or
# follows a dot, keeps its name.
_KEYWORD = "|".join(keyword.kwlist)
_TOKEN_BUT_VARIABLE = re.compile(rf"([^\w\s]|\d\w*|(?<=\.)\w+|(?:{_KEYWORD})\b|\w++(?=\())|\w+")


@dataclass(frozen=True)
class View:
    """`keep` blanks what is ignored. A match needs `fewest` shingles that no outsider has."""

    keep: Callable[[str], str]
    token: re.Pattern[str]
    length: int
    fewest: int
    is_code: bool

    @cached_property
    def _tokens(self) -> Callable[[str], list[str]]:
        """No token holds a space, and what stands between two spaces recurs all over a class."""
        return lru_cache(100_000)(self.token.findall)

    def shingles(self, text: str) -> list[Shingle]:
        """In the order of the text."""
        tokens = list(chain.from_iterable(map(self._tokens, self.keep(text).split())))
        runs = zip(*(tokens[skip:] for skip in range(self.length)), strict=False)
        return list(map(" ".join, runs))

    def spans(self, text: str, firsts: Iterable[int]) -> Iterator[tuple[int, int]]:
        """The tokens of the shingles at these places, and the gaps that hold nothing ignored."""
        kept = self.keep(text)
        tokens = list(self.token.finditer(kept))
        for index in {first + step for first in firsts for step in range(self.length - 1)}:
            one, following = tokens[index], tokens[index + 1]
            yield from (one.span(), following.span())
            gap = slice(one.end(), following.start())
            if kept[gap] == text[gap]:
                yield gap.start, gap.stop


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _is_remark(text: str) -> bool:
    """Whether a comment or a string is there for people to read."""
    return text[0] == "#" or text.count(" ") > 3


def _code(source: str) -> str:
    source = _COMMENT_OR_STRING.sub(lambda m: _blank(m) if _is_remark(m[0]) else m[0], source)
    return source.replace("'", '"')


def _remarks(source: str) -> str:
    kept = ""
    for match in _COMMENT_OR_STRING.finditer(source):
        if _is_remark(match[0]):
            kept = kept.ljust(match.start()) + match[0]
    return _lower(kept.ljust(len(source)))


def _prose(markdown: str) -> str:
    return _lower(_NOT_WORDS.sub(_blank, _FENCED.sub(lambda m: _remarks(m[0]), markdown)))


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()  # the one letter whose lower case is longer


PROSE = View(_prose, _WORD, length=3, fewest=16, is_code=False)
REMARKS = View(_remarks, _WORD, length=3, fewest=10, is_code=False)
CODE = View(_code, _TOKEN, length=5, fewest=30, is_code=True)
STRUCTURE = View(_code, _TOKEN_BUT_VARIABLE, length=7, fewest=30, is_code=True)


def views(kind: str) -> list[View]:
    """The ways to read a cell of this kind."""
    return [REMARKS, CODE, STRUCTURE] if kind == "code" else [PROSE]
