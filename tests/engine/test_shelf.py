import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from engine import shelf as shelf_module
from engine.shelf import Shelf, Shelved


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(shelf_module, "_BYTES_IN_MEMORY", 100)


def test_arrays_come_back_whole_and_in_runs_and_leave_no_file(tmp_path):
    shelf, chance = Shelf(tmp_path), np.random.default_rng(0)
    arrays = [chance.random(shape) for shape in [0, 3, 1000, (70, 3), (0, 3), 129]] + [np.arange(900)[::3]]
    stored = [shelf.put(array) for array in arrays]
    assert sum(isinstance(one, Shelved) for one in stored) == 4
    for array, one in zip(arrays, stored, strict=True):
        for run in (slice(None), slice(2, 40), slice(5, 5), slice(60, 5000)):
            assert np.array_equal(one[run], array[run])
    del shelf, stored, one
    assert not list(tmp_path.iterdir())


def test_the_room_of_a_dropped_array_is_used_again_and_others_are_unharmed(tmp_path):
    shelf = Shelf(tmp_path)
    first, dropped, last = (shelf.put(np.full(1000, number)) for number in (1, 2, 3))
    size = shelf._end
    for number in range(50):
        del dropped
        dropped = shelf.put(np.full(600 + number, number))
    assert shelf._end == size
    assert [set(one[:].tolist()) for one in (first, dropped, last)] == [{1}, {49}, {3}]


def test_arrays_stay_in_memory_where_no_file_can_be_written(tmp_path):
    assert Shelf(tmp_path / "missing").put(np.arange(1000))[10:13].tolist() == [10, 11, 12]


def test_the_last_room_on_a_disk_is_left_for_labels(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50_000_000))
    assert isinstance(Shelf(tmp_path).put(np.arange(1000)), np.ndarray)
