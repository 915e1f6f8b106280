"""One window a profile and screen: a second launch hands its paths to the first, and ends."""

import ctypes
import json
import os
import sys
import time
from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

_PATIENCE_SECONDS = 10
_ANY_PROCESS = -1


class Instance(QObject):
    launched_again = Signal(list)
    """With the locations to open."""

    def __init__(self, profile: Path) -> None:
        """`profile` is the folder's real path, so that every way to spell it finds the same window."""
        super().__init__()
        place = [str(profile), *(os.environ.get(name, "") for name in ("DISPLAY", "WAYLAND_DISPLAY"))]
        self._name = f"spamlens-{sha256(os.fsencode('|'.join(place))).hexdigest()[:16]}"
        self._lock = QLockFile(str(profile / f"{self._name}.lock"))
        # A lock is stale only when its process has gone.
        self._lock.setStaleLockTime(0)
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._accept)

    def hand_over(self, locations: list[str] | None) -> bool:
        """Whether another window has taken them; None leaves it hidden. If none answers, this one goes ahead."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._lock.tryLock(0):
            if self._lock.error() != QLockFile.LockError.LockFailedError or time.monotonic() > deadline:
                return False
            if sys.platform == "win32":
                # Only the program that the user has just started may come to the front, or let another do so.
                ctypes.windll.user32.AllowSetForegroundWindow(_ANY_PROCESS)
            line = QLocalSocket()
            line.connectToServer(self._name)
            if line.waitForConnected(1000):
                line.write(json.dumps(locations).encode() + b"\n")
                if line.waitForReadyRead(_PATIENCE_SECONDS * 1000):
                    return True
            time.sleep(0.1)
        QLocalServer.removeServer(self._name)
        self._server.listen(self._name)
        return False

    def release(self) -> None:
        self._server.close()
        self._lock.unlock()

    def _accept(self) -> None:
        def read() -> None:
            if line.canReadLine():
                locations = json.loads(bytes(line.readLine().data()))
                line.write(b"\n")
                line.flush()
                if locations is not None:
                    self.launched_again.emit(locations)

        line = self._server.nextPendingConnection()
        line.disconnected.connect(line.deleteLater)
        line.readyRead.connect(read)
        read()
