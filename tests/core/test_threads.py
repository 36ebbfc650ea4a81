import time

import pytest

from rosenblatt.core.threads import ahead


def test_results_come_in_order_however_long_each_takes():
    assert list(ahead(lambda n: time.sleep(n % 3 / 200) or -n, range(9))) == [-n for n in range(9)]


@pytest.mark.parametrize(("bad", "error"), [(3, ZeroDivisionError), (9, OSError)])
def test_the_first_error_comes_in_its_turn_whether_from_the_work_or_the_items(bad, error):
    def items():
        yield from range(4)
        raise OSError

    found = []
    with pytest.raises(error):
        for result in ahead(lambda n: n + 0 // (n - bad), items()):
            found.append(result)
    assert found == list(range(min(bad, 4)))
