"""Any circuit behind its encoder, so that it takes a row's columns or its converters' codes."""

from adaline_sim.circuits.raw.circuit import RawCircuit
from adaline_sim.circuits.raw.filter import ConvertedFilter

__all__ = ["ConvertedFilter", "RawCircuit"]
