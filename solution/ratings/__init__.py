"""The presets' predictors and the stackers for ratings."""
