from hypothesis import HealthCheck, settings

from adaline_model.errors import ON_COMMAND_LINE

# Tests match messages as they are written; tests/model/test_errors.py has Python's wording.
ON_COMMAND_LINE.set(True)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
