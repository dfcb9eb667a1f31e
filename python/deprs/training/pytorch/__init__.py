"""Training with PyTorch: what the transformer shares with the BiLSTM, and the BiLSTM for a GPU."""
