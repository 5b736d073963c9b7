import pytest
from support import Project


@pytest.fixture
def project(pytester, monkeypatch):
    # Each test names the plugins that it is about; the others only slow it down.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("PYTEST_XDIST_WORKER", "FORCE_COLOR", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    return Project(pytester)


@pytest.fixture(params=[(), ("-p", "xdist.plugin", "-n2")], ids=["serial", "xdist"])
def workers(request):
    return request.param
