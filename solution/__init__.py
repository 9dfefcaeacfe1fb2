"""The competitor: predictors, stacking, decisions and tuning."""
