import gc
import weakref

import numpy as np
from PySide6.QtCore import QObject

from gui.work.lane import Lane


def test_a_finished_job_lets_go_of_its_data_without_the_collector(qtbot):
    owner, data, sums = QObject(), np.ones(3), []
    lane, alive = Lane(owner, "test", sums.append, waits=True), weakref.ref(data)
    gc.disable()
    try:
        lane.run(lambda _, data=data: data.sum(), sums.append)
        del data
        qtbot.waitUntil(lambda: sums == [3] and alive() is None)
    finally:
        gc.enable()
