"""The Bayesian rating model and its Gibbs sampler."""
