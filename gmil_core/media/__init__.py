"""Finding, decoding, cutting and describing recordings and photos. Knows no model."""
