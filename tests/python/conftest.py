import faulthandler
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def stop_a_deadlock():
    faulthandler.dump_traceback_later(300, exit=True)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture(scope="session")
def compile_c(tmp_path_factory):
    """Builds one of the project's C programs, with the library that is in the package."""

    def build(source):
        program = tmp_path_factory.mktemp("c") / Path(source).stem
        flags = [os.environ["BLOOMKIT_ARCHIVE"], f"-I{ROOT}/include", "-lm", "-pthread"]
        subprocess.run(["cc", "-o", program, ROOT / source, *flags], check=True)
        return program

    return build
