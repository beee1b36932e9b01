"""Embeddings from the ESM-2 language models (Lin et al. 2023), run by ONNX Runtime."""
