"""What a run has done so far, and what its workers share."""
