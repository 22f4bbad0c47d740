"""What runs the flows: server, workers, sensors, alerts."""
