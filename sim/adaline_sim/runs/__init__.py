"""The stages of a run: a plan, training, recognition, and the result with its checks."""
