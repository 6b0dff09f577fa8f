import faulthandler

import pytest


@pytest.fixture(autouse=True)
def stop_a_deadlock():
    faulthandler.dump_traceback_later(300, exit=True)
    yield
    faulthandler.cancel_dump_traceback_later()
