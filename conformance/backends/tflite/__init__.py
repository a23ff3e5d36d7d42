"""TFLite: its interpreter in TensorFlow and in LiteRT, and its converter."""
