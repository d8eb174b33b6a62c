"""From features and what people said to a trained model."""
