"""Masked-language pre-training, and distillation into a smaller encoder."""
