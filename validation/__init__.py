"""The judge: splits, metrics, intervals and submission formats."""
