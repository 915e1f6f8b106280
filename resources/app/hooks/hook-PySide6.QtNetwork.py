"""SpamLens uses only Qt's local sockets. PyInstaller's own hook would add any OpenSSL that it finds on the machine."""

hiddenimports = ["PySide6.QtCore"]
