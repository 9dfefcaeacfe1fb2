"""The autoencoder's use of JAX."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from features.matrices import Sparse
from features.visit_data import VisitData
from solution.predictor import Context
from solution.training import step
from solution.visits.autoencoder import Autoencoder

VISITS = (np.random.default_rng(0).random((600, 500)) < 0.05).astype(np.float32)


def probabilities(users=600, **settings):
    visible = Sparse(VISITS[:users, 20:])
    data = VisitData(visible, VISITS[:users, :20], visible[:10])
    return Autoencoder(**{"epochs": 2, **settings}).fit(data, Context())(data.unlabelled)


def test_folds_and_trials_share_one_compilation():
    probabilities()
    compiled = step._cache_size()
    probabilities(users=70, dropout=0.1, learning_rate=0.01, decay=1.0, epochs=1)
    assert step._cache_size() == compiled


def test_fits_side_by_side_give_the_bytes_of_a_fit_alone():
    with ThreadPoolExecutor(3) as pool:
        together = {each.tobytes() for each in pool.map(probabilities, [600] * 3)}
    assert together == {probabilities().tobytes()}


def test_a_fit_computes_on_its_own_thread():
    """Or all fits would queue for the one thread that XLA has."""
    probabilities()
    own, everyone = time.thread_time(), time.process_time()
    probabilities(epochs=30)
    assert time.thread_time() - own > 0.7 * (time.process_time() - everyone)
