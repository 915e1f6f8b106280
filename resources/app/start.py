"""Where the self-contained app starts."""

import multiprocessing
import os
import sys

from main import main


def hide_bundled_libraries() -> None:
    """A browser or file manager that SpamLens starts must load the system's libraries, not the app's."""
    if sys.platform == "win32":
        import ctypes

        os.add_dll_directory(vars(sys)["_MEIPASS"])
        ctypes.windll.kernel32.SetDllDirectoryW(None)
    elif sys.platform == "linux":
        # The loader read it when this process started, and does not look again.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if usual := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = usual
    # Without PyInstaller's marks, a process of our own sets the search up for itself.
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]


if __name__ == "__main__":
    hide_bundled_libraries()
    multiprocessing.freeze_support()
    sys.exit(main())
