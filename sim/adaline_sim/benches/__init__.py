"""cocotb benches for the exported core, or for anything else with its ports.

`Monitor` and `StreamDriver` also work in your own bench; docs/verification.md shows how.
"""
