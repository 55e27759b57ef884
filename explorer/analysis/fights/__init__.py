"""Fighting on: one round after another, with losses carried forward."""
