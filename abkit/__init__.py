"""A/B testing for ML models."""
