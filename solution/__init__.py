"""The competitor: the pipeline, its predictors and its stackers."""
