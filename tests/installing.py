"""Programs and clean virtual environments, for the tests that install packages."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.conftest import skip_or_fail

ROOT = Path(__file__).resolve().parents[1]


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            skip_or_fail(f"{program} is not installed")


def outside_environment(*programs_from):
    """Nothing in it leads back to the checkout, or to a server that is already in use."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("FACTORSCREEN_", "PYTHON"))}
    path = os.pathsep.join([*map(str, programs_from), os.environ["PATH"]])
    return kept | {"PATH": path, "no_proxy": f"127.0.0.1,{os.getenv('no_proxy', '')}"}


def run(*command, cwd, env=None, **user):
    """The standard output of a command that must succeed."""
    env = env or outside_environment()
    done = subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, text=True, timeout=1200, **user
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def install(folder, *requirements, python=sys.executable):
    """Make a virtual environment in `folder`, and give the folder of its programs."""
    run(python, "-m", "venv", "--without-pip", "venv", cwd=folder)
    programs = folder / "venv" / "bin"
    pip = (sys.executable, "-m", "pip", "--python", programs / "python")
    run(*pip, "install", "--no-compile", *requirements, cwd=folder)
    return programs
