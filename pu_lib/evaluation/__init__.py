"""Metrics, splits, protocols and intervals. Nothing here imports a model."""
