"""The shell's short cuts, against IPython's own way."""

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from abkit.grading.worker.shell import is_plain_python

IPYTHON = ["%time f()", "a = !ls", "a, b = %sx ls", "a=\\\n  !ls", "if a:\n  !ls", "np.mean?"]
IPYTHON += ["?len", "np.*mean*??", ">>> a = 1", "  a = 1", ",f a", "In [1]: a = 1", "%%time"]
IPYTHON += ["a = '''\n  \n'''"]
PYTHON = ["print(f'{a:.1%}')", "a = b != c", "a = 7 % 2", "print('why?')", "a = 1"]


@pytest.mark.parametrize("line", IPYTHON + PYTHON)
def test_a_cell_is_left_as_it_is_only_if_ipython_would_leave_it(line):
    for source in (f"{line}\nb = 2", f"b = 2\n{line}", line):
        unchanged = TransformerManager().transform_cell(source) == source + "\n"
        assert unchanged or not is_plain_python(source)
    assert is_plain_python(f"{line}\nb = 2") == (line in PYTHON)


def test_one_line_may_be_a_magic_without_its_sign():
    assert not is_plain_python("pip install seaborn") and is_plain_python("ls = 1")
