"""What becomes gates: the core and its blocks, networks, bus ports, export, the FPGA flow."""

from adaline_model.lazy import lazy_names

__getattr__, __dir__, __all__ = lazy_names(
    __name__,
    {
        ".constant.core": "ConstantCore",
        ".core": "Core",
        ".entries.core": "TableCore",
        ".export.axi_stream": "wrap_core",
        ".export.verilog": "to_verilog",
        ".networks.bank": "CoreBank",
        ".networks.layered": "LayeredNetwork",
        ".networks.madaline": "MadalineCore",
        ".system.peripheral": "Peripheral",
        "adaline_model.parameters": "Geometry Settings",
    },
)
