import numpy as np
import pytest

from multibn.studies.contexts.context_design import sample_families
from multibn.studies.contexts.true_networks import measure_truth


def test_the_true_log_likelihood_is_just_below_the_test_rows_own_maximum():
    """With 3 variables the joint table has 7 free parameters, worth about 3.5 nats."""
    settings = {"seed": 3, "variables": 3, "dirichlet": 1}
    [test] = sample_families("test", size=5000, replicates=range(2, 3), conditions=[1], **settings)
    counts = [np.unique(test.data.block(k), axis=1, return_counts=True)[1] for k in (0, 1)]
    best = [cells @ np.log(cells / 5000) for cells in counts]
    everywhere, scarce = measure_truth([test], score="bdeu", ess=1, **settings)
    assert 0 < np.mean(best) - everywhere["holdout_loglik"] < 12
    assert 0 < best[1] - scarce["holdout_loglik"] < 12
    assert scarce["holdout_score"] == pytest.approx(best[1] - 25, abs=25)
