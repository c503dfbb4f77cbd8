"""The circuits as scikit-learn estimators."""

from adaline_hdl.tools import require_extra

require_extra("sklearn", "datasets")
