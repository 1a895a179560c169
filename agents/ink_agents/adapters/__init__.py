"""The adapters that make an `Agent` of a user's Python, model, ONNX file or program."""
