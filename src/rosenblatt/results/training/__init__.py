"""What is known of a trained model, beside its weights."""
