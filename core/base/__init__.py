"""What every layer shares: errors, settings, progress, storage."""
