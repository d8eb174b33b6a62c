"""Set gmil up in .venv beside this file, then use it. Needs nothing but Python 3.11 or later.

python run.py              open the app
python run.py test         run the tests (further arguments go to pytest)
python run.py add EXTRA    install an optional extra
python run.py annotate ... run any gmil command
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(*extras: str) -> None:
    """Install the project, unless this was done since the dependencies last changed."""
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")))
    wanted.update(os.fsencode(ROOT))
    stamps = [ENVIRONMENT / f"installed-{part}" for part in ("app", *extras)]
    if PYTHON.exists() and all(stamp.exists() and stamp.read_text() == wanted.hexdigest() for stamp in stamps):
        return
    print("Installing into .venv. The first time takes a few minutes.", flush=True)
    has_pip = PYTHON.exists() and not subprocess.run([PYTHON, "-m", "pip", "-V"], capture_output=True).returncode
    if not has_pip and subprocess.call([sys.executable, "-m", "venv", "--clear", ENVIRONMENT]):
        sys.exit("Python could not make an environment. On Debian or Ubuntu, install python3-venv first.")
    # A release that is ready built beats one that needs a compiler. For a new Python, scikit-image's may be a preview.
    built = ["--prefer-binary", "--only-binary", "scikit-image"]
    command = ["-m", "pip", "install", "--quiet", *built, "-e", f".[{','.join(extras)}]" if extras else "."]
    if subprocess.call([PYTHON, *command], cwd=ROOT):
        sys.exit("The installation failed; the reason is above. Check the connection, then run this again.")
    for stamp in stamps:
        stamp.write_text(wanted.hexdigest())


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is what an older Python runs first)
        sys.exit(f"gmil needs Python 3.11 or later, and this is {sys.version.split()[0]}. See python.org/downloads.")
    if arguments[:1] == ["test"]:
        install("test")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *arguments[1:]], cwd=ROOT)
    if arguments[:1] == ["add"]:
        install(*arguments[1:])
        return 0
    install()
    return subprocess.call([PYTHON, "-m", "gmil_core", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
