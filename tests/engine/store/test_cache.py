import numpy as np

from engine.store.cache import load_arrays, save_arrays

ARRAYS = {"a": np.arange(6).reshape(2, 3), "empty": np.zeros((0, 3), np.float32), "odd": np.ones(5, bool)}


def test_arrays_come_back_and_any_damage_is_noticed(tmp_path):
    save_arrays(path := tmp_path / "arrays", ARRAYS)
    assert {name: (a.dtype, a.shape, a.tolist()) for name, a in load_arrays(path).items()} == {
        name: (a.dtype, a.shape, a.tolist()) for name, a in ARRAYS.items()
    }
    whole = path.read_bytes()
    for at, byte in enumerate(whole):
        changed = (whole[:at] + bytes([other]) + whole[at + 1 :] for other in {byte ^ 1, 0xFF, *b"O9-,"} - {byte})
        for damaged in (whole[:at], whole + whole[: at + 1], *changed):
            path.write_bytes(damaged)
            assert load_arrays(path) is None
