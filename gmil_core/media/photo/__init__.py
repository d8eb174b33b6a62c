"""Photos: decoding, cutting and describing them."""
