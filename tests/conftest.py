from importlib.util import find_spec

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """Where gensim is absent, skip a test once it reaches a feature that says it needs gensim."""
    try:
        return (yield)
    except Exception as error:
        if not find_spec("gensim") and "needs gensim" in str(error):
            pytest.skip("needs gensim, which has no wheel for this Python")
        raise


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    """Keep the tests away from the user's cache, models and terminal settings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EMBEXPLORE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("GENSIM_DATA_DIR", str(tmp_path_factory.mktemp("gensim-data")))
        patch.setenv("COLUMNS", "80")
        patch.delenv("EMBEXPLORE_MODEL", raising=False)
        yield
