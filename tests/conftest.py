import gc

from hypothesis import settings

# A worker holds the whole stack, and at the usual threshold spends a sixth of its time looking through it.
gc.set_threshold(100_000)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
