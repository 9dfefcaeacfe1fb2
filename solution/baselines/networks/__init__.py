"""The Columbia study's neural networks."""
