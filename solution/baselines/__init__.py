"""Published methods that no preset uses. `--predictors` runs them."""
