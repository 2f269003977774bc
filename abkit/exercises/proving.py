"""Try a key on the answers that it describes: each sound method, and each known mistake."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from types import SimpleNamespace
from typing import Any

from abkit.errors import UserError
from abkit.exercises.functions import Function
from abkit.exercises.key import Exercise
from abkit.exercises.marking import mark
from abkit.exercises.parts import Choice, Method, Mistake, Number
from abkit.exercises.public import public_source
from abkit.exercises.samples import mistaken_values, reference_answer, value_by
from abkit.workbook.draws import Draw, StableGenerator
from abkit.workbook.forms import example_fault
from abkit.workbook.values import Raised, to_plain
from abkit.workbook.variants import decode, encode

PUBLIC_DRAWS_TRIED = 1000
_TYPOS = ("NameError", "AttributeError", "ImportError", "ModuleNotFoundError", "UnboundLocalError")


def check_reference(key: Exercise) -> None:
    """The quick part, for each run of the grader: a broken key is not a submission's fault."""
    with naming(key):
        g = key.solved()
        for part in key.parts:
            if isinstance(part, Number):
                _try_methods(part, g)
        mark(key, reference_answer(key))


def prove(key: Exercise) -> None:
    """Stop unless methods pass and mistakes do not: on every variant, or on many public draws."""
    texts = [f"student {n}" for n in range(PUBLIC_DRAWS_TRIED if key.personal else 1)]
    for givens in key.private.variants() if key.private else map(key.drawn, texts):
        with naming(key, givens if key.personal else {}):
            g = key.solved_for(givens)
            for part in key.parts:
                if isinstance(part, Number):
                    _prove_number(part, g)
    with naming(key):
        for part in key.parts:
            if isinstance(part, Function):
                _prove_function(key, part)
            elif isinstance(part, Choice):
                _prove_choice(part)
            for _, value in mistaken_values(part, key.solved()):
                mark(key, reference_answer(key, **{part.name: value}))
        if callable(key.givens):
            _prove_handed_out(key, key.givens)


def _prove_handed_out(key: Exercise, draw: Draw) -> None:
    """Students must get just what the draw gives, and the same each time."""
    drawn = draw(StableGenerator(""))
    if key.public:
        exec(public_source(key), copy := dict[str, Any]())
        received = copy["DRAW"](StableGenerator(""))
    else:
        received = decode(encode(draw(StableGenerator(""))))
    for name, value in drawn.items():
        if not _same(value, received[name]):
            raise ValueError(
                f"students would not get the `{name}` that was drawn. Use only the draw's `rng`,"
                " text for the names of columns and keys, and an index with no repeats"
            )


def _same(value: Any, other: Any) -> bool:
    import pandas as pd

    if isinstance(value, pd.DataFrame | pd.Series):
        loosely = {"check_dtype": False, "check_index_type": False, "check_freq": False}
        try:
            pd.testing.assert_frame_equal(pd.DataFrame(value), pd.DataFrame(other), **loosely)
        except AssertionError:
            return False
        return True
    return repr(to_plain(value)) == repr(to_plain(other)) and (
        not isinstance(value, Mapping) or value.keys() == other.keys()
    )


def _other_methods(part: Number | Function) -> list[Method | Mistake]:
    return [*part.also, *part.mistakes]


def _try_methods(part: Number, g: SimpleNamespace) -> None:
    for method in _other_methods(part):
        try:
            float(method.solve(g))
        except Exception as error:
            cause = f"in `{part.name}`, {method.name!r} stops with {Raised.of(error)}"
            raise ValueError(cause) from error


def _prove_number(part: Number, g: SimpleNamespace) -> None:
    _try_methods(part, g)
    right = part.right_bands(g)

    def passes(value: float) -> bool:
        return any(band.low <= value <= band.high for band in right)

    if not passes(getattr(g, part.name)):
        raise ValueError(f"the answer to `{part.name}` is {getattr(g, part.name)}")
    accepted = [method.solve(g) for method in part.also]  # an author may decide to allow a mistake
    for mistake in part.mistakes:
        exact = mistake.solve(g)
        if not math.isfinite(exact) or any(math.isclose(exact, other) for other in accepted):
            continue
        if passes(value := value_by(part, mistake.solve, g)):
            raise ValueError(
                f"the mistake {mistake.name!r} gives {value:g}, which passes as the right"
                f" `{part.name}`, {getattr(g, part.name):g}. Choose numbers that tell them apart"
            )


def _prove_choice(part: Choice) -> None:
    if unknown := {*part.mistakes, *part.synonyms} - set(part.options):
        raise ValueError(f"{min(unknown)!r} is not an option of `{part.name}`")
    for option, said in part.mistakes.items():
        if isinstance(said, str) or len(said) != 2:
            raise ValueError(f"in `{part.name}`, the mistake {option!r} needs a name and a message")


def _prove_function(key: Exercise, part: Function) -> None:
    part.results_of(part.solve)
    for method in _other_methods(part):
        errors = [result for result in part.results_of(method.solve) if isinstance(result, Raised)]
        never_works = len(errors) > len(part.hidden) and errors[0].kind != "ValueError"
        if typo := next((e for e in errors if never_works or e.kind in _TYPOS), None):
            raise ValueError(f"in `{part.name}`, {method.name!r} stops with {typo}")
    for sound in part.also:
        if example_fault(part.field, part.results_of(sound.solve)[0]):
            raise ValueError(f"in `{part.name}`, {sound.name!r} fails the worked example")
    for name, results in mistaken_values(part, key.solved()):
        if part.first_difference(results, part.solve) is None:
            raise ValueError(
                f"the mistake {name!r} passes as a right `{part.name}`. Add a case that it fails"
            )


@contextmanager
def naming(key: Exercise, givens: Mapping[str, Any] | None = None) -> Iterator[None]:
    """Turn any error into one that names the key, and the numbers that it was tried on."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        cause = error if type(error) is ValueError else Raised.of(error)
        shown = [f"{n} = {v}" for n, v in (givens or {}).items() if isinstance(v, Real | str)]
        draw = f" on the draw {', '.join(shown)[:200]}" if shown else ""
        raise UserError(
            f"The key to {key.id} fails{draw}: {cause}. It is in {key.file.name}."
        ) from error
