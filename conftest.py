import importlib
import pkgutil

from hypothesis import HealthCheck, settings

import pytest_checks_of_checks

pytest_plugins = ["pytester", "tests.no_subprocess"]

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "fuzz", database=None, deadline=None, max_examples=20_000, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# pytester forgets the modules that an in-process run imports, and native ones can't be imported twice.
_OURS = [each.name for each in pkgutil.walk_packages(pytest_checks_of_checks.__path__, "pytest_checks_of_checks.")]
for _name in [
    *_OURS,
    "ada_url",
    "asyncio",
    "bs4",
    "click",
    "jsonschema",
    "jsonschema_rs",
    "numpy",
    "pydantic.main",
    "regex",
    "rich.console",
    "rich.progress",
    "wcmatch.glob",
]:
    importlib.import_module(_name)
