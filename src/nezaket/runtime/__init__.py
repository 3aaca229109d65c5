"""Turns texts into predictions, with NumPy, tokenizers and ONNX Runtime alone."""
