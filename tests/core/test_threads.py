import threading
import time

import numpy as np
import pytest

from rosenblatt.core import partitions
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


@pytest.mark.parametrize("spill_bytes", [1, 2**28])
def test_partitions_side_by_side_give_their_results_in_order(monkeypatch, spill_bytes):
    monkeypatch.setattr(partitions, "SPILL_BYTES", spill_bytes)
    parts = partitions.Spool(np.full(2**18, k) for k in range(7)).side_by_side()
    threads = set()

    def work(part, value, factor):
        threads.add(threading.current_thread())
        return factor * (part.sum() + value)

    assert list(parts.map_with(range(7), work, 2)) == [2 * (2**18 + 1) * k for k in range(7)]
    assert threading.current_thread() not in threads
