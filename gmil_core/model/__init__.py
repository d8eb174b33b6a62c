"""The count inference, the labelers and their training. Arrays in, arrays out."""
