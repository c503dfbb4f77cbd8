"""Any circuit that learns, with entries that take turns on it."""

from adaline_sim.circuits.in_turn.circuit import InTurnCircuit

__all__ = ["InTurnCircuit"]
