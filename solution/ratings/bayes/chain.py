"""The state of the sampler, and one sweep over it.

    latent score = a_user + s_user * c_item + p_user . q_item + random effects + noise

The sensitivity s averages one. The noise has a level for each user and for each item.
"""

from collections.abc import Collection

import numpy as np

from features.arrays import Columns, Floats
from features.builders.priors import prior_blocks
from features.builders.random_effects import groupings
from features.columns import ITEM, OTHER_SIDE, PAIR, USER
from features.dataset import Dataset
from features.yelp.fields import TOTALS
from solution.ratings.bayes import kernels
from solution.ratings.bayes.factors import Factors
from solution.ratings.bayes.likelihoods import likelihood_for
from solution.ratings.bayes.regression import Design
from solution.ratings.bayes.terms import Pull, Term
from solution.ratings.bayes.totals import Totals

BIAS_VARIANCE = 0.15
FACTOR_VARIANCE = 0.04
EFFECT_VARIANCE = 0.01
REFLECTION, COLD_SWEEPS = 0.7, 5
# Up to this rank, which suits sparse ratings, each factor is a term of its own.
MOST_SINGLE_FACTORS = 12


class Chain:
    def __init__(
        self,
        data: Dataset,
        groups: Collection[str],
        seed: int,
        rank: int,
        implicit_rank: int,
        noise_prior: float,
    ) -> None:
        self.rng = rng = np.random.default_rng(seed)
        known, sizes = len(data.known), dict(zip(PAIR, data.shape, strict=True))
        blocks = prior_blocks(data, groups, implicit_rank, seed)
        designs = {side: Design(blocks.pop(side), sizes[side]) for side in PAIR}
        codes = {side: data.pairs[side].to_numpy().astype(np.uint32) for side in PAIR}

        def term(side: str, variance: float, centre: float = 0.0) -> Term:
            return Term(codes[side], known, variance, rng, designs[side], centre)

        def factors(side: str) -> Factors:
            owners, partners = codes[side][:known], codes[OTHER_SIDE[side]][:known]
            return Factors(owners, partners, designs[side], rank, rng)

        singly = rank <= MOST_SINGLE_FACTORS
        self.bias = {side: term(side, BIAS_VARIANCE) for side in PAIR}
        self.sensitivity = term(USER, FACTOR_VARIANCE, centre=1.0)
        self.products = [(self.sensitivity, self.bias[ITEM])] + [
            (term(USER, FACTOR_VARIANCE), term(ITEM, FACTOR_VARIANCE)) for _ in range(rank * singly)
        ]
        self.factors = {} if singly else {side: factors(side) for side in PAIR}
        self.axes = np.zeros((sizes[ITEM], rank * (not singly)), np.float32)
        self.effects = [
            Term(owners, known, EFFECT_VARIANCE, rng) for owners in groupings(data, groups)
        ]
        self.noise_priors = {USER: noise_prior, ITEM: 4 * noise_prior}
        self.precision: dict[str, Floats] = {s: np.ones(sizes[s], np.float32) for s in PAIR}
        self.likelihood = likelihood_for(data.target, data.scale, rng)
        totals = {side: Totals(data, side) for side in PAIR if TOTALS in groups}
        self.totals = {side: found for side, found in totals.items() if found.usable.any()}
        self.means: Floats = np.zeros(known, np.float32)
        self.ones = np.ones(known, np.float32)
        self.from_totals: dict[str, Pull] = {}
        self.sweeps = 0

    def sweep(self) -> None:
        reflection = REFLECTION if self.sweeps > COLD_SWEEPS else 0.0
        weights = self._row_precision(unlabelled=False)
        sharpness = np.sqrt(weights)
        if self.sweeps > 1:
            self.likelihood.adjust(self.means, sharpness)
        residuals = self.likelihood.draw_residuals(self.means, sharpness)
        latents = self.means + residuals

        user_bias, item_bias = self.bias[USER], self.bias[ITEM]
        user_bias.redraw(self.ones, weights, residuals, reflection, self.from_totals.get(USER))
        for user, item in self.products:
            extra = self.from_totals.get(ITEM) if item is item_bias else None
            item.redraw(user.on_known(), weights, residuals, reflection, extra)
            user.redraw(item.on_known(), weights, residuals, reflection)
        for side, factors in self.factors.items():
            factors.redraw(self.factors[OTHER_SIDE[side]], weights, residuals, reflection)
        for effect in self.effects:
            effect.redraw(self.ones, weights, residuals, reflection)
        self.means = latents - residuals
        for side in PAIR:
            self._redraw_noise(side, residuals)
        self.probabilities = self.likelihood.probabilities(*self._unlabelled_scores())
        self.from_totals = self._weigh_totals()
        self.sweeps += 1

    def draw(self) -> Columns:
        """The present draw of all that is worth averaging over the sweeps."""
        probabilities = self.probabilities
        for totals in self.totals.values():
            probabilities = probabilities * totals.message
        return {
            "probabilities": probabilities / probabilities.sum(axis=0),
            **{f"{side}_bias": term.values for side, term in self.bias.items()},
            "user_precision": self.precision[USER] * self.likelihood.precision,
            "item_precision": self.precision[ITEM],
            **{f"effect_{n}": effect.values for n, effect in enumerate(self.effects)},
            **{f"{side}_factors": rows.T for side, rows in self._averageable_factors().items()},
        }

    def _averageable_factors(self) -> dict[str, Floats]:
        """For each side, codes by factors.

        Many factors turn freely as they are drawn, and their plain mean would fade. So they are
        turned back to the sum of the earlier draws (Schoenemann 1966, orthogonal Procrustes).
        """
        columns = {side: [pair[n].values for pair in self.products] for n, side in enumerate(PAIR)}
        if self.factors:
            items = self.factors[ITEM].values
            left, _, right = np.linalg.svd(items.T @ (self.axes * self.bias[ITEM].shares[:, None]))
            for side in PAIR:
                columns[side].append(self.factors[side].values @ (left @ right))
            self.axes += columns[ITEM][-1]
        return {side: np.column_stack(columns[side]) for side in PAIR}

    def _unlabelled_scores(self) -> tuple[Floats, Floats]:
        """The mean and sharpness of each unlabelled pair's latent score, in the present draw."""
        means = self.bias[USER].on_unlabelled()
        for user, item in self.products:
            means += user.on_unlabelled() * item.on_unlabelled()
        if self.factors:
            users, items = (self.bias[side].unlabelled_owners for side in PAIR)
            means += kernels.products(users, items, *(self.factors[side].values for side in PAIR))
        for effect in self.effects:
            means += effect.on_unlabelled()
        return means, np.sqrt(self._row_precision(unlabelled=True))

    def _row_precision(self, unlabelled: bool) -> Floats:
        user, item = (
            kernels.gather(
                self.precision[side], term.unlabelled_owners if unlabelled else term.known_owners
            )
            for side, term in self.bias.items()
        )
        return user * item * self.likelihood.precision

    def _weigh_totals(self) -> dict[str, Pull]:
        if not self.totals:
            return {}
        probabilities, slopes = (
            self.probabilities,
            self.likelihood.slope(*self._unlabelled_scores()),
        )
        pulls = {}
        for side, totals in self.totals.items():
            other = OTHER_SIDE[side]
            partner = self.bias[other]
            pulls[side] = totals.weigh(
                probabilities * self.totals[other].message
                if other in self.totals
                else probabilities,
                slopes if side == USER else slopes * self.sensitivity.on_unlabelled(),
                self.bias[side].values,
                np.concatenate([partner.on_known(), partner.on_unlabelled()]),
                self.precision[side],
                self.likelihood,
            )
        return pulls

    def _redraw_noise(self, side: str, residuals: Floats) -> None:
        term, old, prior = self.bias[side], self.precision[side], self.noise_priors[side]
        weights = self._row_precision(unlabelled=False)
        squares, _ = kernels.collect(term.known_owners, residuals, weights, residuals, len(old))
        drawn = self.rng.chisquare(prior + term.shares * len(residuals)) / (prior + squares / old)
        # The likelihood sets the scale of the latent scores, so only the levels' ratios matter.
        self.precision[side] = (drawn / drawn.mean()).astype(np.float32)
