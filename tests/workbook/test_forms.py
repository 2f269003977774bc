"""What a learner is told about an answer that cannot be marked at all."""

import pytest

from abkit.workbook import numbers
from abkit.workbook.answer import Crashed, Value
from abkit.workbook.forms import Field, form_fault
from abkit.workbook.values import Raised, to_plain

SIZE, REPLY = Field("n", "", "number"), Field("reply", "", "choice", tuple("abcd"))


def message(field, code):
    try:
        part = Value(to_plain(eval(code, {})))
    except Exception as error:
        part = Crashed(Raised.of(error))
    return form_fault(field, part).message


@pytest.mark.parametrize(
    ("field", "code", "ending"),
    [
        (SIZE, "2.8^2", "a power is written `**`, and not `^`."),
        (REPLY, "b", 'Put a choice in quotes: `"b"`.'),
        (REPLY, "rate", "name 'rate' is not defined`."),
        (SIZE, "b", "name 'b' is not defined`."),
        (SIZE, "25,519", "a comma splits a number in two."),
        (SIZE, "0.74, 0.46", "several values, and one is wanted."),
        (SIZE, "'2013-06-25'", "This is text, and a number is wanted."),
    ],
)
def test_advice_is_given_only_where_it_fits(field, code, ending):
    assert message(field, code).endswith(ending)


def test_a_given_can_be_read_as_from_a_table():
    pilot = numbers("3.5", "ada")
    assert pilot["gain"] == pilot.gain
    with pytest.raises(AttributeError, match="they are both, only_a"):
        pilot["lift"]
