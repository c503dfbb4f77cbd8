"""The peripheral of each kind of circuit, as software. Each is a `Bus`, for a `Driver`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from adaline_model import limits
from adaline_model.combiner.combiner import Combiner
from adaline_model.combiner.golden import CombinerModel
from adaline_model.combiner.timing import pace_of
from adaline_model.combiner.two_paths import model_of
from adaline_model.golden import GoldenModel, Step
from adaline_model.in_turn import EntryModels, pace_in_turn
from adaline_model.layers.bank import Bank, BankModel, ContestModel
from adaline_model.layers.entries import EntryTable, TableModel
from adaline_model.layers.madaline import Madaline, MadalineModel
from adaline_model.parameters import Geometry, Settings
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.description import Description
from adaline_model.peripheral.register_model import RegisterModel, Results
from adaline_model.peripheral.registers import FEATURES_OF_VERSION, Feature
from adaline_model.timing import Timing


class ModelPeripheral(RegisterModel):
    """One element. `settings` and `weights` are the values after reset."""

    def __init__(
        self,
        geometry: Geometry,
        settings: Settings,
        weights: Iterable[int] | None = None,
        *,
        capacity: int,
    ) -> None:
        geometry.check_settings(settings)
        self.geometry, self._settings = geometry, settings
        self._weights = geometry.checked_weights(weights)
        features = FEATURES_OF_VERSION[reg.MAP_VERSION]
        described = Description.of(geometry, features=features, capacity=capacity)
        super().__init__(described, Timing(geometry))

    def new_model(self) -> GoldenModel:
        return GoldenModel(self.geometry, self._settings, self._weights)

    def follow(self, model: Any, x: NDArray[Any], labels: NDArray[Any] | None) -> Results:
        return _steps_of(model, x, labels)


class ModelBankPeripheral(RegisterModel):
    def __init__(self, bank: Bank, *, capacity: int) -> None:
        self._bank = bank
        settings = reg.NO_FEATURES if bank.contest else reg.ALL_SETTINGS
        described = Description.of(
            bank.geometry,
            features=Feature.MEMORY | Feature.CLASSES | settings,
            capacity=capacity,
            elements=bank.classes,
        )
        super().__init__(described, bank.pace)

    def new_model(self) -> BankModel | ContestModel:
        return ContestModel(self._bank) if self._bank.contest else BankModel(self._bank)

    def follow(self, model: Any, x: NDArray[Any], labels: NDArray[Any] | None) -> Results:
        return dict(model.follow(x, labels)._asdict())


class ModelMadalinePeripheral(RegisterModel):
    def __init__(self, madaline: Madaline, *, capacity: int) -> None:
        self._madaline = madaline
        described = Description.of(
            madaline.geometry,
            features=FEATURES_OF_VERSION[reg.MADALINE_MAP_VERSION],
            capacity=capacity,
            elements=madaline.hidden + madaline.classes,
            hidden=madaline.hidden,
            sum_bits=madaline.output.sum_bits,
        )
        if madaline.sliding:
            described = replace(
                described,
                features=described.features | Feature.KERNELS,
                regions=madaline.regions,
                weight_count=madaline.hidden_layer.weight_count,
                level_bits=madaline.hidden_layer.level_bits,
            )
        super().__init__(described, madaline.pace)

    def new_model(self) -> MadalineModel:
        return MadalineModel(self._madaline)

    def follow(self, model: Any, x: NDArray[Any], labels: NDArray[Any] | None) -> Results:
        return dict(model.follow(x, labels)._asdict())


class ModelCombinerPeripheral(RegisterModel):
    """A filter, or one element on rows of samples."""

    def __init__(self, combiner: Combiner, *, capacity: int) -> None:
        self._combiner, geometry = combiner, combiner.geometry
        features = FEATURES_OF_VERSION[reg.SAMPLES_MAP_VERSION]
        if geometry.complex_samples:
            features |= Feature.COMPLEX
        if geometry.blind:
            features |= Feature.BLIND
        described = Description(
            features=features,
            inputs=geometry.beat_inputs,
            lanes=geometry.lanes,
            weight_bits=geometry.weight_bits,
            level_bits=min(geometry.output_bits - 1, limits.MAX_LEVEL_BITS),
            weight_count=geometry.terms,
            capacity=capacity,
            quadratic=geometry.quadratic,
            input_bits=geometry.input_bits,
            output_bits=geometry.output_bits,
        )
        super().__init__(described, pace_of(geometry))

    def new_model(self) -> CombinerModel:
        combiner = self._combiner
        return model_of(combiner.geometry, combiner.settings, combiner.weights)

    def follow(self, model: Any, x: NDArray[Any], labels: NDArray[Any] | None) -> Results:
        return dict(model.follow(x, labels)._asdict())


class ModelTablePeripheral(RegisterModel):
    def __init__(self, table: EntryTable, *, capacity: int) -> None:
        self._table = table
        described = Description.of(
            table.geometry,
            features=Feature.MEMORY | Feature.ENTRIES,
            capacity=capacity,
            entries=table.entries,
        )
        super().__init__(described, table.pace)

    def new_model(self) -> TableModel:
        return TableModel(self._table)

    def follow(self, model: Any, x: NDArray[Any], labels: NDArray[Any] | None) -> Results:
        return _steps_of(model, x, labels)


class ModelInTurnPeripheral(RegisterModel):
    """So many `entries` of what `one` holds, whose registers are swapped in so many `words`."""

    def __init__(self, one: RegisterModel, entries: int, words: int) -> None:
        self._one, features = one, one.description.features | Feature.ENTRIES
        described = replace(one.description, features=features, entries=entries)
        super().__init__(described, pace_in_turn(one.pace, entries, words))

    def new_model(self) -> EntryModels[Any]:
        return EntryModels(self._one.new_model, self.description.entries)

    def follow(self, model: Any, x: NDArray[Any], labels: NDArray[Any] | None) -> Results:
        return self._one.follow(model, x, labels)


def _steps_of(element: GoldenModel, x: NDArray[Any], labels: NDArray[Any] | None) -> Results:
    return dict(zip(Step._fields, element.follow(element.terms(x), labels), strict=True))
