"""readings → conditions → intent → band → limits → pacing → a decision."""
