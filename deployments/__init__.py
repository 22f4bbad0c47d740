"""What runs the flows: workers, sensors, schedules and alerts."""
