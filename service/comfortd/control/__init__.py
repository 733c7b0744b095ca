"""From comfort to commands: the setpoint search and its guards."""
