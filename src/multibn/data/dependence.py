from multibn.arrays import Floats
from multibn.data.dataset import Dataset


def inflation(data: Dataset, rows: float) -> Floats | None:
    return data.units.pair_inflation(rows)
