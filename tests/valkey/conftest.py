import importlib
import itertools
from pathlib import Path

import pytest
from servers import PROGRAMS, Server


@pytest.fixture(scope="session", params=PROGRAMS, ids=lambda path: name_of(Path(path)))
def program(request):
    return request.param


def name_of(path):
    return path.parent.name if path.parent.name != "bin" else path.parents[1].name


def stop_and_check(server):
    server.kill()
    # A crash, or a replayed command that failed.
    assert "BUG REPORT" not in server.log() and "CRITICAL" not in server.log(), server.log()


@pytest.fixture
def start(program, tmp_path):
    """Starts servers for one test, and stops them afterwards."""
    started, numbers = [], itertools.count()

    def start(folder=None, **options):
        started.append(Server(program, folder or tmp_path / str(next(numbers)), **options))
        return started[-1].start()

    yield start
    for server in started:
        server.kill()
    for server in started:
        stop_and_check(server)


@pytest.fixture(scope="session")
def shared_server(program, tmp_path_factory):
    server = Server(program, tmp_path_factory.mktemp("shared"))
    try:
        yield server.start()
    finally:
        stop_and_check(server)


@pytest.fixture
def server(shared_server):
    """An empty server with the default settings."""
    shared_server("FLUSHALL")
    return shared_server


@pytest.fixture
def example(monkeypatch):
    """Imports one of the manual's examples."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "docs/examples/valkey")
    return importlib.import_module
