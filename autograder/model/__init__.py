"""What every other package shares: settings, the result record, errors and words."""
