"""How a command tells its caller what it is doing."""

from adaline_model.progress import Progress, silent

__all__ = ["Progress", "silent"]
